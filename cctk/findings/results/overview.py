"""Runs side by side: their curves, their main figures, and the levels that they predict."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from cctk.charts import result_charts
from cctk.findings.document import Block, Figure, Lead, Note, Row, Table
from cctk.findings.results import caveats, differences, tables
from cctk.services.runs import comparable, comparison
from cctk.services.runs.evaluation import ALL, SUBSETS, evaluate, summary
from cctk.services.runs.runs import Run
from cctk.stats import curves
from cctk.stats.curves import Curve
from cctk.stats.metrics import LEVEL_METRICS

_LEADERS = 3
_TRACES = {"roc_auc": curves.roc, "pr_auc": curves.precision_recall}
CURVES_NOTE = (
    "A line is the mean of the folds, and its band, given two or more, the 95% interval. Chance is "
    "dashed. Each run's name ends with the area under its curve."
)


def leaders(runs: Sequence[Run]) -> list[Run]:
    """The runs whose curves are drawn unless others are chosen."""
    return comparable.contenders(runs)[:_LEADERS]


def blocks(
    runs: Sequence[Run], drawn: Sequence[Run], subset: str = ALL, *, folds: bool = False
) -> Iterator[Block]:
    """The curves of the `drawn` runs, and a table of all. `folds` adds each fold's own curve."""
    if drawn:
        yield from _figures(drawn, subset, folds)
    yield tables.run_table("Every run", runs, tables.LEADING_METRICS, subset)
    yield from caveats.about_subset(drawn or runs, subset)


def details(runs: Sequence[Run], metrics: Sequence[str]) -> Iterator[Table]:
    frame = tables.details(runs, metrics)
    yield Table("Each figure with its interval and folds", frame, caveats.legend(runs))


def curve_points(runs: Sequence[Run], subset: str) -> pd.DataFrame:
    """What both figures draw, for a file. `x` is the false positive rate, or recall."""
    parts = []
    for area in _TRACES:
        for name, curve in _curves(runs, comparable.names(runs), area, subset).items():
            low, high = curve.band or (np.nan, np.nan)
            mean, threshold = curve.heights.mean(axis=0), curve.thresholds.mean(axis=0)
            points = {"x": curves.GRID, "y": mean, "low": low, "high": high, "threshold": threshold}
            parts.append(pd.DataFrame({"run": name, "curve": area.removesuffix("_auc"), **points}))
    return pd.concat(parts) if parts else pd.DataFrame()


def _figures(runs: Sequence[Run], subset: str, folds: bool) -> Iterator[Block]:
    names, first = comparable.names(runs, plain=True), summary(runs[0])[subset]
    roc, pr = (_curves(runs, names, area, subset) for area in _TRACES)
    if not roc:
        yield f"There is no curve to draw: {first.metrics['roc_auc'].reason}."
        return
    base_rate = first.toxic / (first.toxic + first.non_toxic or 1)
    draw_roc = partial(result_charts.roc, roc, folds=folds)
    draw_pr = partial(result_charts.precision_recall, pr, base_rate, folds=folds)
    points = partial(curve_points, runs, subset)
    yield Row(
        [
            Figure("ROC curves", draw_roc),
            Figure("Precision-recall curves", draw_pr, download=points),
        ]
    )
    yield Note(CURVES_NOTE)


def _curves(runs: Sequence[Run], names: dict[int, str], area: str, subset: str) -> dict[str, Curve]:
    """The curves whose area is `roc_auc` or `pr_auc`, by their runs' names and areas."""
    found = {}
    for run in runs:
        tests = evaluate(run).tests(SUBSETS[subset])
        if curve := curves.curve({fold: t.ranking for fold, t in tests.items()}, _TRACES[area]):
            found[f"{names[run.pk]}: {summary(run)[subset].metrics[area].value:.3f}"] = curve
    return found


def with_levels(runs: Sequence[Run]) -> list[Run]:
    """Those that predict levels, best first."""
    return comparable.best_first(run for run in runs if run.config.goal.has_levels)


def levels(runs: Sequence[Run], drawn: Run, subset: str = ALL) -> Iterator[Block]:
    """Whether the best is clearly ahead of the next, one run's confusion, and a table of all."""
    best, *rest = comparable.contenders(runs)
    if rest:
        yield Lead(differences.sentence(comparison.compare(best, rest[0], "cem")))
    counts = _confusion(drawn)
    yield Figure(
        "Gold and predicted levels",
        partial(result_charts.level_confusion, counts),
        f"All test comments of {drawn.plain_name}, summed over the folds.",
        download=lambda: counts.reset_index(names="Gold level"),
        key="level_confusion",
    )
    yield tables.run_table("Runs that predict levels", runs, [*LEVEL_METRICS, "f1"], subset)
    yield Note(f"{caveats.LEVELS_METHOD} F1 is of toxic or not.")
    yield from caveats.about_subset(runs, subset)


def _confusion(run: Run) -> pd.DataFrame:
    """Test comments by gold level (rows) and predicted level."""
    evaluation = evaluate(run)
    names = [f"{code} {run.study.scheme.code(code).name}" for code in evaluation.codes]
    return pd.DataFrame(evaluation.levels(evaluation.test).counts.astype(int), names, names)
