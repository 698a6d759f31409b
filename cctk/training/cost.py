"""A rough forecast of how long runs take, from their arithmetic and the device's speed.

It supposes that nothing is cached or downloaded, and that an unknown encoder is BERT-base's size.
"""

import numpy as np
import pandas as pd

from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.training.splits import HELD_OUT_SHARE

_CHARACTERS_A_TOKEN = 4.0
_SHARE_OF_PEAK = 0.65
_TRAINED_SHARE = 1 - 2 * HELD_OUT_SHARE
_PASSES = 3 * _TRAINED_SHARE + HELD_OUT_SHARE
"""Over all the comments, in an epoch. A backward pass costs two forward ones."""
_START_SECONDS = 2.0
_PROBE_SHARE = 0.5
_NGRAM_SECONDS_A_CHARACTER = 2e-6
_LSTM_FLOPS_A_TOKEN = 1e6
"""About twice the true count, since its many small steps leave a device partly idle."""

Shape = tuple[int, int]
"""An encoder's layers and their width."""

_BASE: Shape = (12, 768)
_BLEND_LARGE: Shape = (12 + 12 + 6, 768)
_E5_SMALL: Shape = (12, 384)
_SHAPES: dict[str | None, Shape] = {
    registry.MINILM: (6, 384),
    registry.MULTILINGUAL[registry.MINILM]: (12, 384),
}


def forecast(configs: list[RunConfig], examples: pd.DataFrame, flops: float) -> tuple[float, float]:
    """Seconds for these settled runs if each stops as early as it can, and if none stops early."""
    shared: dict[object, float] = {}
    least = most = _START_SECONDS * len(configs)
    for config in configs:
        texts = _Texts(examples, config, flops * _SHARE_OF_PEAK)
        shared |= _once(config, texts)
        each = config.folds * _each_pass(config, texts)
        entry = registry.entry(config.model)
        neural = entry.family == "neural"
        if neural and entry.reads_parent:
            each *= 1 + _PROBE_SHARE
        least += each * (min(config.epochs, config.patience + 1) if neural else 1)
        most += each * (config.epochs if neural else 1)
    return least + sum(shared.values()), most + sum(shared.values())


def swaps(config: RunConfig, epochs: int) -> int:
    """The swaps that, with a pass without parents, take half the arithmetic of these epochs.

    Never fewer than one. No clock is read, so that a seed always gives the same probe.
    """
    entry = registry.entry(config.model)
    if entry.family != "neural":
        return 1
    layers, _ = _SHAPES.get(config.encoder, _BASE)
    passes = _PROBE_SHARE * epochs * _layers_an_epoch(config) / (HELD_OUT_SHARE * layers)
    return max(1, int(passes) - 1)


class _Texts:
    """How much there is to read, by column or `joined`, and how long layers take over it."""

    def __init__(self, examples: pd.DataFrame, config: RunConfig, flops: float) -> None:
        entry = registry.entry(config.model)
        text, parent = (examples[column].str.len().to_numpy() for column in ("text", "parent"))
        self.characters = {"text": text, "parent": parent, "joined": text + parent}
        self.read = ["text", "parent"] if entry.reads_parent else ["text"]
        if entry.parent in ("pair", "joined"):
            self.read = ["joined"]
        usual = 128 if entry.encoder or entry.family == "frozen" else 512
        self.limit, self.flops, self.count = config.max_tokens or usual, flops, len(examples)

    def tokens(self, column: str) -> float:
        return np.minimum(self.characters[column] / _CHARACTERS_A_TOKEN + 2, self.limit).sum()

    def seconds(self, column: str, layers: float, width: int) -> float:
        return self.tokens(column) * layers * 24 * width**2 / self.flops


def _once(config: RunConfig, texts: _Texts) -> dict[object, float]:
    """Seconds of the work that is cached, under a key that is equal for runs that share it."""
    entry = registry.entry(config.model)
    layers, width = _SHAPES.get(config.encoder, _BASE)
    held_out = 1 - _TRAINED_SHARE**config.folds
    if entry.sends_comments:
        return {config.model: held_out * texts.count / config.requests_per_second}
    if entry.family == "ready" and entry.uses_torch:
        probing = 2 * HELD_OUT_SHARE * config.folds if entry.reads_parent else 0
        return {config.model: (held_out + probing) * texts.seconds(texts.read[0], *_BASE)}
    if entry.family == "frozen" and not entry.encoder:
        large = _BLEND_LARGE if config.is_english else _BASE
        reads = [(column, _E5_SMALL) for column in texts.read]
        reads.append(("parent", _SHAPES[registry.MINILM]) if entry.both_arms else ("text", large))
        return {(column, shape): texts.seconds(column, *shape) for column, shape in reads}
    if entry.family == "neural":
        layers = max(0, layers - config.trained_layers) if config.fast_path else 0
    return {
        (config.encoder, layers, config.model if column == "joined" else column): seconds
        for column in texts.read
        if entry.encoder and (seconds := texts.seconds(column, layers, width))
    }


def _each_pass(config: RunConfig, texts: _Texts) -> float:
    """Seconds for one epoch of one fold, or for one fold of a model without epochs."""
    entry = registry.entry(config.model)
    if entry.family == "linear":
        return sum(texts.characters[c].sum() for c in texts.read) * _NGRAM_SECONDS_A_CHARACTER
    if entry.family != "neural":
        return 0.0
    if not entry.encoder:
        return texts.tokens("text") * _PASSES * _LSTM_FLOPS_A_TOKEN / texts.flops
    _, width = _SHAPES.get(config.encoder, _BASE)
    return sum(texts.seconds(column, _layers_an_epoch(config), width) for column in texts.read)


def _layers_an_epoch(config: RunConfig) -> float:
    """An epoch's work, in forward passes of one layer over all the comments."""
    layers, _ = _SHAPES.get(config.encoder, _BASE)
    trained = min(layers, config.trained_layers)
    if config.fast_path:  # It runs the last layer for one token, but for its keys and values.
        return _PASSES * max(0, trained - 5 / 6)
    return _PASSES * trained + (_TRAINED_SHARE + HELD_OUT_SHARE) * (layers - trained)
