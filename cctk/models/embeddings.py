"""Texts as vectors, from a frozen encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch

from cctk.errors import InputError
from cctk.models.base import Runtime
from cctk.models.frozen import Frozen, open_frozen
from cctk.models.memo import Rows, remembered
from cctk.models.pretrained import load_encoder

CACHE_FILE = "embeddings.sqlite3"

_DEPTHS = (1 / 2, 2 / 3, 5 / 6, 1)


@dataclass(frozen=True)
class Embedder:
    """An encoder, and the views that are taken of what it computes."""

    encoder: str
    max_tokens: int
    deep: bool = False
    """One view, the last layer's mean; or eight, the mean and maximum of four upper layers."""
    prefix: str = ""
    """What the encoder was trained to see before a text."""
    revision: str | None = None
    digest: str | None = None
    half: bool = False
    """It was fitted on vectors computed in float16. Any other model keeps float32 everywhere."""

    def pinned(self, runtime: Runtime) -> "Embedder":
        """The same, held to the weights that the encoder has now."""
        frozen = replace(self, half=True)._open(runtime)
        if frozen.model.config.is_encoder_decoder:
            raise InputError(f'"{self.encoder}" has a decoder too. Choose a BERT-like encoder.')
        return replace(
            self,
            encoder=frozen.name,
            revision=frozen.revision,
            digest=frozen.digest,
            half=frozen.half,
        )

    def embed(self, texts: Sequence[str], runtime: Runtime) -> Rows:
        """An array of texts by views by dimensions, each view of unit length."""
        frozen = self._open(runtime)
        limit, forward = frozen.token_limit(self.max_tokens), partial(self._pool, frozen.model)
        rows = remembered(
            runtime.cache / CACHE_FILE if runtime.cache else None,
            repr((frozen.cache_key, limit, self.deep, self.prefix)),
            [text.strip() for text in texts],
            lambda new: frozen.run(new, limit, forward, runtime, self.prefix),
        )
        views = rows.reshape(len(texts), 2 * len(_DEPTHS) if self.deep else 1, -1)
        views /= np.linalg.norm(views, axis=2, keepdims=True)
        return views

    def _open(self, runtime: Runtime) -> Frozen:
        return open_frozen(
            load_encoder, runtime.device, self.encoder, self.revision, self.digest, self.half
        )

    def _pool(self, model: Any, batch: Any) -> torch.Tensor:
        output = model(**batch, output_hidden_states=self.deep)
        real = batch["attention_mask"].bool().unsqueeze(-1)
        if not self.deep:
            return (output.last_hidden_state.float() * real).sum(1) / real.sum(1)
        views = []
        for depth in _DEPTHS:
            states = output.hidden_states[round(depth * (len(output.hidden_states) - 1))].float()
            views.append((states * real).sum(1) / real.sum(1))
            views.append(states.masked_fill(~real, -torch.inf).amax(1))
        return torch.cat(views, dim=1)
