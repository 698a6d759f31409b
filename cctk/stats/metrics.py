"""The metrics that a run is judged by, as means over its folds and as paired differences."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from cctk.stats.fold_means import FoldMean, over_folds
from cctk.stats.level_metrics import LevelCounts
from cctk.stats.roc import Confusion, Ranking

THRESHOLD = 0.5


@dataclass(frozen=True)
class FoldTest:
    """One fold's test comments, and the threshold that was tuned on its validation comments."""

    ranking: Ranking
    tuned: float
    levels: LevelCounts | None = None

    def at(self, threshold: float | None) -> Confusion:
        """For None, at the tuned threshold."""
        return self.ranking.at(self.tuned if threshold is None else threshold)


Tests = Mapping[int, FoldTest]
"""By the fold's number."""


@dataclass(frozen=True)
class Metric:
    title: str
    """For readers. Commands and JSON know a metric by its key in `ALL_METRICS`."""
    of: Callable[[FoldTest], float]
    undefined: str
    """Why no fold would have a value."""
    bounds: tuple[float, float] = (0.0, 1.0)
    lower_is_better: bool = False
    size: Callable[[FoldTest], int] = attrgetter("ranking.n")

    def mean(self, tests: Tests) -> FoldMean:
        sizes = [self.size(test) for test in tests.values()]
        values = [self.of(test) for test in tests.values()]
        return over_folds(values, sizes, self._reason(sizes), self.bounds)

    def difference(self, first: Tests, second: Tests) -> FoldMean:
        """The first less the second, paired on the folds that both have."""
        both = [fold for fold in first if fold in second]
        sizes = [self.size(first[fold]) for fold in both]
        values = [self.of(first[fold]) - self.of(second[fold]) for fold in both]
        span = self.bounds[1] - self.bounds[0]
        return over_folds(values, sizes, self._reason(sizes), (-span, span))

    def _reason(self, sizes: list[int]) -> str:
        if not sizes:
            return "no fold has finished"
        return self.undefined if any(sizes) else "no test comment is in this subset"


def at_threshold(threshold: float | None) -> dict[str, Metric]:
    """Precision, recall, F1 and MCC at one threshold, or for None at each fold's tuned one."""

    def metric(key: str, title: str, undefined: str, lowest: float = 0.0) -> Metric:
        def of(test: FoldTest) -> float:
            return float(getattr(test.at(threshold), key))

        suffix = " (tuned)" if threshold is None else ""
        return Metric(title + suffix, of, undefined, (lowest, 1.0))

    return {
        "precision": metric("precision", "Precision", "no comment is flagged"),
        "recall": metric("recall", "Recall", "no comment is toxic"),
        "f1": metric("f1", "F1", "no comment is toxic or flagged"),
        "mcc": metric("mcc", "MCC", "the labels or the flags are all of one class", -1.0),
    }


_ONE_CLASS = "no fold has both toxic and non-toxic comments"

METRICS = {
    **at_threshold(THRESHOLD),
    "roc_auc": Metric("ROC AUC", attrgetter("ranking.roc_auc"), _ONE_CLASS),
    "pr_auc": Metric("PR AUC", attrgetter("ranking.pr_auc"), _ONE_CLASS),
    "prg_auc": Metric("PR-gain AUC", attrgetter("ranking.prg_auc"), _ONE_CLASS, (-math.inf, 1.0)),
    "brier": Metric("Brier", attrgetter("ranking.brier"), "no comments", lower_is_better=True),
    **{f"{name}_tuned": metric for name, metric in at_threshold(None).items()},
}
"""By their keys in JSON."""


def _of_levels(
    key: str, title: str, undefined: str = "no comment has a level", **options: Any
) -> Metric:
    """`key` names a property of `LevelCounts`."""

    def of(test: FoldTest) -> float:
        return float(getattr(test.levels, key)) if test.levels else math.nan

    def size(test: FoldTest) -> int:
        return int(test.levels.n) if test.levels else 0

    return Metric(title, of, undefined, size=size, **options)


LEVEL_METRICS = {
    "cem": _of_levels("cem", "CEM"),
    "rbp": _of_levels("rbp", "RBP"),
    "accuracy": _of_levels("accuracy", "Accuracy"),
    "mae": _of_levels("mae", "MAE", bounds=(0.0, math.inf), lower_is_better=True),
    "pearson": _of_levels(
        "pearson", "Pearson", "the gold or predicted level never varies", bounds=(-1.0, 1.0)
    ),
}
"""What a run that predicts levels is judged by as well."""

ALL_METRICS = METRICS | LEVEL_METRICS
