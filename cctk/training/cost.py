"""How many swaps the probe of a network can afford."""

from cctk.models import registry
from cctk.models.config import Combination, RunConfig
from cctk.training.splits import HELD_OUT_SHARE

PROBE_SHARE = 0.5
MOST_SWAPS = 20

_TRAINED_SHARE = 1 - 2 * HELD_OUT_SHARE
_PASSES = 3 * _TRAINED_SHARE + HELD_OUT_SHARE
"""Over all the comments, in an epoch. A backward pass costs two forward ones."""


def swaps(config: RunConfig, epochs: int) -> int:
    """The swaps that, with a pass without parents, take half the arithmetic of these epochs.

    Never fewer than one. No clock is read, so that a seed always gives the same probe.
    """
    if isinstance(config, Combination):  # A head is cheap, and its encoders' work is cached.
        entries = [registry.entry(each.config.model) for each in config.members]
        return 1 if any(each.family in ("neural", "ready") for each in entries) else MOST_SWAPS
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
