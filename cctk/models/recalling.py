"""An embedder for serving, which reads a text once however many models and requests ask for it.

While a comment is typed, its parent and each of the parent's variants would otherwise be read again
at every key.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from cctk.models.base import Runtime
from cctk.models.embeddings import Embedder
from cctk.models.memo import Rows

KEPT_TEXTS = 2_048

_recent: dict[tuple[Embedder, bytes], Rows] = {}
"""Vectors by their embedder and their text's hash, the longest unused first. For one thread."""


class RecallingEmbedder(Embedder):
    def embed(self, texts: Sequence[str], runtime: Runtime) -> Rows:
        keys = {text: (self, hashlib.sha256(text.strip().encode()).digest()) for text in texts}
        found = {text: _recent[key] for text, key in keys.items() if key in _recent}
        if new := [text for text in keys if text not in found]:
            # Copies, or one row that stays in use would keep its whole batch in memory.
            found |= zip(new, map(np.copy, super().embed(new, runtime)), strict=True)
        for text, key in keys.items():
            _recent.pop(key, None)
            _recent[key] = found[text]
        while len(_recent) > KEPT_TEXTS:
            del _recent[next(iter(_recent))]
        return np.stack([found[text] for text in texts])
