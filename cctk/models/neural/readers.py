"""Two ways to get each text's `[CLS]` vector from an encoder whose top layers are trained.

Both name their trained weights `layers.*`, so what one saves the other can load.
"""

import copy
import hashlib
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from cctk.models.devices import filled, is_like_mps, native_precision, rounded
from cctk.models.neural.batches import Layout, Tokens
from cctk.models.neural.cache import StateCache
from cctk.models.neural.encoder import Encoder, layers_of
from cctk.models.neural.layers import Layer

_CACHE_VERSION = 1
_FEWEST_ROWS = 16
"""A product of very few rows takes another BLAS kernel, which rounds differently."""


class PlainReader(nn.Module):
    """Hugging Face's own forward pass: for any encoder, and to check the fast path against."""

    def __init__(self, encoder: Encoder, trained_layers: int) -> None:
        super().__init__()
        model = copy.deepcopy(encoder.model)
        if is_like_mps(encoder.device):
            model.set_attn_implementation("eager")
        stack = layers_of(model)
        self.layers = stack[max(0, len(stack) - trained_layers) :].requires_grad_()
        self.model = model
        self._encoder = encoder

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        layout = Layout(map(len, texts), self._encoder.device, self._encoder.positions)
        inputs = self._encoder.inputs(texts, layout)
        mask = layout.mask.long()
        if self._encoder.has_fast_path and not mask.is_cpu:
            # transformers would wait for the GPU, to ask whether a flat mask hides anything.
            mask = (1 - mask[:, None, None]) * torch.finfo(torch.float32).min
        return self.model(**inputs, attention_mask=mask).last_hidden_state[:, 0]


class FastReader(nn.Module):
    """Trains on the frozen layers' cached output, which is computed without dropout."""

    def __init__(self, encoder: Encoder, trained_layers: int, cache: StateCache | None) -> None:
        super().__init__()
        stack = layers_of(encoder.model)
        frozen = max(0, len(stack) - trained_layers)
        self.layers = copy.deepcopy(stack[frozen:]).requires_grad_()
        self._trained = [Layer.of(layer, encoder.family) for layer in self.layers]
        self._frozen = FrozenLayers(encoder, frozen, cache)
        self._device = encoder.device

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        layout = Layout(map(len, texts), self._device)
        states = self._frozen.states(texts)
        if not self._trained:
            return states.index_select(0, layout.firsts)
        for layer in self._trained[:-1]:
            states = layer.every_token(states, layout)
        return self._trained[-1].first_token(states, layout)


class FrozenLayers:
    """An encoder's embeddings and its lowest `depth` layers, computed once for each text."""

    def __init__(self, encoder: Encoder, depth: int, cache: StateCache | None) -> None:
        self._encoder = encoder
        self._layers = [Layer.of(one, encoder.family) for one in layers_of(encoder.model)[:depth]]
        self._cache = cache if depth else None
        self._precision = native_precision(encoder.device)
        settings = encoder.model.config.to_json_string()
        recipe = f"{_CACHE_VERSION} {encoder.fingerprint} {settings} {depth} {self._precision}"
        self._recipe = hashlib.sha256(recipe.encode()).hexdigest()[:16]

    @torch.no_grad()
    def states(self, texts: Sequence[Tokens]) -> Tensor:
        """The output for every token, packed: (tokens, width)."""
        if self._cache is None:
            return self._compute(texts).float()
        device = self._encoder.device
        # Without memory of its own for the cache, a device gets the batch in one copy.
        home = device if self._cache.uses_memory else "cpu"
        keys = [f"{self._recipe}-{text.digest}" for text in texts]
        found, missing = {}, {}
        for key, text in dict(zip(keys, texts, strict=True)).items():
            states = self._cache.get(key, (len(text), self._encoder.width), self._precision)
            if states is None:
                missing[key] = text
            else:
                found[key] = states.to(home)
        if missing:
            lengths = list(map(len, missing.values()))
            computed = self._compute(filled(list(missing.values()), device)).to(home)
            for key, states in zip(missing, computed[: sum(lengths)].split(lengths), strict=True):
                self._cache.put(key, states)
                found[key] = states
        packed = torch.cat([found[key] for key in keys])
        if spare := rounded(len(packed), device) - len(packed):
            packed = pad(packed, (0, 0, 0, spare))
        return packed.to(device).float()

    def _compute(self, texts: Sequence[Tokens]) -> Tensor:
        if (tokens := sum(map(len, texts))) < _FEWEST_ROWS:
            return self._compute([*texts, *texts])[: rounded(tokens, self._encoder.device)]
        layout = Layout(map(len, texts), self._encoder.device, self._encoder.positions)
        states = layout.pack(self._encoder.model.embeddings(**self._encoder.inputs(texts, layout)))
        for layer in self._layers:
            states = layer.every_token(states, layout)
        return states.to(self._precision)
