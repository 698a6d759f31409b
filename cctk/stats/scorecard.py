"""One system's answers against gold labels, with percentile bootstrap intervals over comments."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from cctk.stats.bootstrap import percentile_estimate, ratio
from cctk.stats.estimate import Estimate
from cctk.stats.level_metrics import LevelCounts
from cctk.stats.metrics import LEVEL_METRICS, METRICS

DETECTION_METRICS = {name: METRICS[name] for name in ("f1", "precision", "recall")}
SCORECARD = DETECTION_METRICS | LEVEL_METRICS


def detection(gold: ArrayLike, flagged: ArrayLike) -> dict[str, Estimate]:
    """Of the toxic class."""
    tables = LevelCounts.of(gold, flagged, (0, 1)).resampled()
    caught = tables.counts[:, 1, 1]
    toxic, flags = tables.counts[:, 1].sum(-1), tables.counts[:, :, 1].sum(-1)
    values = {
        "f1": ratio(2 * caught, toxic + flags),
        "precision": ratio(caught, flags),
        "recall": ratio(caught, toxic),
    }
    return {
        name: percentile_estimate(values[name], int(tables.n[0]), metric.undefined)
        for name, metric in DETECTION_METRICS.items()
    }


def grading(gold: ArrayLike, predicted: ArrayLike, codes: Sequence[int]) -> dict[str, Estimate]:
    tables = LevelCounts.of(gold, predicted, codes).resampled()
    return {
        name: percentile_estimate(getattr(tables, name), int(tables.n[0]), metric.undefined)
        for name, metric in LEVEL_METRICS.items()
    }
