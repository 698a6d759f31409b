"""ROC and precision-recall curves averaged over folds, and calibration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cctk.stats.fold_means import margin
from cctk.stats.labels import Floats
from cctk.stats.proportion import wilson
from cctk.stats.roc import Ranking

GRID = np.linspace(0, 1, 201)
CALIBRATION_BINS = 10

Trace = Callable[[Ranking], tuple[Floats, Floats]]
"""One fold's height and threshold at each point of `GRID`."""


@dataclass(frozen=True)
class Curve:
    """Heights and thresholds along `GRID`, one row for each fold that has both classes."""

    folds: tuple[int, ...]
    heights: Floats
    thresholds: Floats

    @property
    def band(self) -> tuple[Floats, Floats] | None:
        """The 95% interval of the mean height at each point. One fold has none."""
        if len(self.folds) < 2:
            return None
        mean = self.heights.mean(axis=0)
        half = margin(self.heights.var(axis=0, ddof=1), len(self.folds))
        return np.clip(mean - half, 0, 1), np.clip(mean + half, 0, 1)


def curve(rankings: Mapping[int, Ranking], trace: Trace) -> Curve | None:
    traced = {fold: trace(each) for fold, each in rankings.items() if each.has_both_classes}
    if not traced:
        return None
    heights, thresholds = zip(*traced.values(), strict=True)
    return Curve(tuple(traced), np.array(heights), np.array(thresholds))


def roc(ranking: Ranking) -> tuple[Floats, Floats]:
    """Recall by the false positive rate. Tied predictions are joined by a straight line."""
    rates = ranking.fp / ranking.non_toxic
    reached = np.searchsorted(rates, GRID, side="right") - 1
    heights = np.interp(GRID, rates, ranking.tp / ranking.toxic)
    return heights, ranking.thresholds[np.maximum(reached, 1)]


def precision_recall(ranking: Ranking) -> tuple[Floats, Floats]:
    """Precision where each recall is first reached: the steps that average precision sums."""
    reached = np.maximum(np.searchsorted(ranking.tp / ranking.toxic, GRID), 1)
    return ranking.precisions[reached - 1], ranking.thresholds[reached]


def calibration(labels: ArrayLike, predictions: ArrayLike) -> pd.DataFrame:
    """For each tenth of 0 to 1 that holds comments: `prediction`, `toxic`, `low`, `high`, `n`."""
    table = pd.DataFrame({"label": labels, "prediction": predictions})
    bins = np.minimum(table["prediction"] * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    rows = []
    for _, group in table.groupby(bins):
        share = wilson(int(group["label"].sum()), len(group))
        rows.append((group["prediction"].mean(), share.value, share.low, share.high, share.n))
    return pd.DataFrame(rows, columns=["prediction", "toxic", "low", "high", "n"])
