"""`ca-both-arms`: the score without context from the comment, plus the shift from the parent.

The heads are `embed`'s. One kind is fitted to the no-context score and the other to the shift, and
each is brought to its scale by a line through the training comments' leave-one-out margins.
"""

import numpy as np
import pandas as pd

from cctk.models import embed
from cctk.models.base import BOTH_ARMS, Floats
from cctk.models.embeddings import Embedder
from cctk.models.registry import MINILM, MULTILINGUAL
from cctk.models.ridge import line


class BothArms(embed.Embed):
    def sources(self) -> list[embed.Source]:
        tokens = self.config.max_tokens or embed.MAX_TOKENS
        if not self.config.is_english:
            reader = Embedder(MULTILINGUAL[MINILM], tokens, deep=True)
            return [("text", reader), ("parent", reader)]
        reader = Embedder(embed.SMALL_ENCODER, tokens, deep=True, prefix="query: ")
        return [("text", reader), ("parent", reader), ("parent", Embedder(MINILM, tokens))]

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self._sources = [(column, each.pinned(self.runtime)) for column, each in self.sources()]
        both = pd.concat([train, validation.dropna(subset="shift")])
        self._head, size = {"bias": np.zeros(1)}, len(train)
        for column, learned in zip(("text", "parent"), BOTH_ARMS, strict=True):
            numbers = [n for n, (read, _) in enumerate(self._sources) if read == column]
            truth, rows = train[learned].to_numpy(float), both.assign(truth=both[learned])
            heads, biases, margins = zip(
                *(self._fit_views(n, rows, truth, np.ones(size)) for n in numbers), strict=True
            )
            slope, bias = line(np.sum(margins, axis=0)[:size], truth)
            constant = slope * sum(biases) + bias
            self._head["bias"] += constant
            for n, head in zip(numbers, heads, strict=True):
                self._head[str(n)] = slope * head
                if column == "parent" and not embed.is_blank(train[column]).any():
                    self._head[f"{n}.average"] = np.array([-constant / len(numbers)])  # No shift.

    def link(self, margins: Floats) -> Floats:
        return margins.clip(0, 1)

    def _merit(self, margins: Floats, validation: pd.DataFrame) -> float:
        return embed.covariation(margins, validation["truth"])
