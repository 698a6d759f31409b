"""How well ordered levels were predicted.

CEM is the closeness evaluation measure of Amigó and others (2020), and RBP the rank-biased
precision of Moffat and Zobel (2008). Each is a function of the counts of gold by predicted level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cctk.stats.bootstrap import ratio, resampled_sums
from cctk.stats.labels import Floats

PERSISTENCE = 0.8
"""RBP's chance that a reader goes on to the next comment."""

_CELLS = (-2, -1)


@dataclass(frozen=True)
class LevelCounts:
    """Every measure has one value for each table in `counts`: NaN where it is undefined."""

    counts: Floats
    """Comments by gold level and then by predicted level. Any axes before those stack tables."""
    codes: Sequence[int]
    """In rising order."""

    @classmethod
    def of(cls, gold: ArrayLike, predicted: ArrayLike, codes: Sequence[int]) -> "LevelCounts":
        width = len(codes)
        cells = np.searchsorted(codes, gold) * width + np.searchsorted(codes, predicted)
        counts = np.bincount(cells, minlength=width**2).reshape(width, width)
        return cls(counts.astype(np.float64), codes)

    def resampled(self) -> "LevelCounts":
        """This table, then one for each bootstrap resample of its comments."""
        cells = np.eye(self.counts.size).reshape(-1, *self.counts.shape)
        filled = np.flatnonzero(self.counts)
        weights = self.counts.ravel()[filled].astype(np.int64)
        return LevelCounts(resampled_sums({"counts": cells[filled]}, weights)["counts"], self.codes)

    @property
    def n(self) -> Floats:
        return self.counts.sum(_CELLS)

    @property
    def accuracy(self) -> Floats:
        return self._mean(np.eye(len(self.codes)))

    @property
    def mae(self) -> Floats:
        return self._mean(np.abs(np.subtract.outer(self.codes, self.codes)))

    @property
    def pearson(self) -> Floats:
        predicted = np.array(self.codes, dtype=np.float64)[None, :]
        gold = predicted.T

        def moment(a: Floats, b: Floats) -> Floats:
            return self.n * self._sum(a * b) - self._sum(a) * self._sum(b)

        spread = np.sqrt(moment(gold, gold) * moment(predicted, predicted))
        return ratio(moment(gold, predicted), spread).clip(-1, 1)

    @property
    def cem(self) -> Floats:
        """A mistake costs more the more gold comments lie between the two levels."""
        sizes = self.counts.sum(-1)
        ends = sizes.cumsum(-1)
        middle = (ends - sizes / 2)[..., None, :]
        # From the middle of the predicted level to the far end of the gold one.
        span = np.maximum(ends[..., None] - middle, middle - (ends - sizes)[..., None])
        proximity = -np.log2(np.where(span > 0, ratio(span, self.n[..., None, None]), 1))
        best = (sizes * proximity.diagonal(0, *_CELLS)).sum(-1)
        return ratio(self._sum(proximity), best)

    @property
    def rbp(self) -> Floats:
        """Comments are ranked by predicted level, and those that tie share their ranks' weight."""
        width = len(self.codes)
        gains = (2.0 ** np.arange(width) - 1) / 2 ** (width - 1)
        tied = self.counts.sum(-2)
        above = self.n[..., None] - tied.cumsum(-1)
        weight = (PERSISTENCE**above - PERSISTENCE ** (above + tied)) / np.maximum(tied, 1)
        return np.where(self.n > 0, self._sum(gains[:, None] * weight[..., None, :]), np.nan)

    def _sum(self, values: Floats) -> Floats:
        return (self.counts * values).sum(_CELLS)

    def _mean(self, values: Floats) -> Floats:
        return ratio(self._sum(values), self.n)
