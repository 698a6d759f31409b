"""How many swaps the probe of a network can afford."""

from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.training.splits import HELD_OUT_SHARE

PROBE_SHARE = 0.5

_TRAINED_SHARE = 1 - 2 * HELD_OUT_SHARE
_PASSES = 3 * _TRAINED_SHARE + HELD_OUT_SHARE
"""Over all the comments, in an epoch. A backward pass costs two forward ones."""


def swaps(config: RunConfig, epochs: int) -> int:
    """The swaps that, with a pass without parents, take half the arithmetic of these epochs.

    Never fewer than one. No clock is read, so that a seed always gives the same probe.
    """
    entry = registry.entry(config.model)
    if entry.family != "neural":
        return 1
    layers = 6 if config.encoder == registry.MINILM else 12
    passes = PROBE_SHARE * epochs * _layers_an_epoch(config, layers) / (HELD_OUT_SHARE * layers)
    return max(1, int(passes) - 1)


def _layers_an_epoch(config: RunConfig, layers: int) -> float:
    """An epoch's work, in forward passes of one layer over all the comments."""
    trained = min(layers, config.trained_layers)
    if config.fast_path:  # It runs the last layer for one token, but for its keys and values.
        return _PASSES * max(0, trained - 5 / 6)
    return _PASSES * trained + (_TRAINED_SHARE + HELD_OUT_SHARE) * (layers - trained)
