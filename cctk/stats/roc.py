"""A classifier's metrics on one set of comments. A metric with no answer is NaN here.

A comment is flagged when its prediction is at or above the threshold.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cctk.stats.labels import Floats


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mcc(self) -> float:
        margins = (self.tp + self.fp, self.tp + self.fn, self.tn + self.fp, self.tn + self.fn)
        return _ratio(self.tp * self.tn - self.fp * self.fn, math.sqrt(math.prod(margins)))


@dataclass(frozen=True)
class Ranking:
    """The counts of flagged comments as the threshold falls through each distinct prediction.

    One sort serves every metric and curve. The first point, at infinity, flags nothing.
    """

    thresholds: Floats
    tp: NDArray[np.int64]
    fp: NDArray[np.int64]
    brier: float

    @classmethod
    def of(cls, labels: ArrayLike, predictions: ArrayLike) -> "Ranking":
        toxic, predicted = np.asarray(labels, np.int64), np.asarray(predictions, np.float64)
        order = np.argsort(-predicted)
        thresholds = np.concatenate([[np.inf], predicted[order]])
        flagged = np.flatnonzero(np.append(thresholds[1:] != thresholds[:-1], True))
        tp = np.concatenate([[0], toxic[order].cumsum()])[flagged]
        brier = _ratio(np.square(predicted - toxic).sum(), len(toxic))
        return cls(thresholds[flagged], tp, flagged - tp, brier)

    @property
    def toxic(self) -> int:
        return int(self.tp[-1])

    @property
    def non_toxic(self) -> int:
        return int(self.fp[-1])

    @property
    def n(self) -> int:
        return self.toxic + self.non_toxic

    @property
    def has_both_classes(self) -> bool:
        return self.toxic > 0 and self.non_toxic > 0

    @property
    def precisions(self) -> Floats:
        """At each point but the first."""
        return self.tp[1:] / (self.tp[1:] + self.fp[1:])

    def at(self, threshold: float) -> Confusion:
        point = np.count_nonzero(self.thresholds >= threshold) - 1
        tp, fp = int(self.tp[point]), int(self.fp[point])
        return Confusion(tp, fp, self.toxic - tp, self.non_toxic - fp)

    @property
    def best_threshold(self) -> float:
        """The prediction at which F1 is highest; of equals, the one that flags fewest."""
        f1 = self.tp[1:] / (self.tp[1:] + self.fp[1:] + self.toxic)
        return float(self.thresholds[1 + np.argmax(f1)])

    @property
    def roc_auc(self) -> float:
        area = np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1]) / 2
        return _ratio(area, self.toxic * self.non_toxic)

    @property
    def pr_auc(self) -> float:
        """Average precision."""
        if not self.has_both_classes:
            return math.nan
        return float((np.diff(self.tp) * self.precisions).sum() / self.toxic)

    @property
    def prg_auc(self) -> float:
        """The area under the precision-recall-gain curve (Flach and Kull, 2015).

        It starts at recall gain 0, where TP = P²/n, and negative precision gain counts.
        """
        if not self.has_both_classes:
            return math.nan
        start = self.toxic**2 / self.n
        first = int(np.searchsorted(self.tp, start))
        crossing = slice(first - 1, first + 1)
        tp = np.concatenate([[start], self.tp[first:]])
        start_fp = np.interp(start, self.tp[crossing], self.fp[crossing])
        fp = np.concatenate([[start_fp], self.fp[first:]])
        odds = self.toxic / self.non_toxic
        return float(np.trapezoid(1 - odds * fp / tp, 1 - odds * (self.toxic - tp) / tp))


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan
