"""Runs' curves, calibration and confusion, from their predictions to figures and tables."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cctk.charts import result_charts
from cctk.findings.results import tables
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import ALL, SUBSETS, evaluate, summary
from cctk.services.runs.runs import Run
from cctk.stats import curves
from cctk.stats.curves import Curve
from cctk.stats.metrics import at_threshold
from cctk.stats.roc import Confusion

CURVES_NOTE = (
    "A line is the mean of the folds, and its band, given two or more, the 95% interval. Chance is "
    "dashed."
)

_TRACES = {"roc_auc": curves.roc, "pr_auc": curves.precision_recall}


def curves_of(runs: Sequence[Run], area: str, subset: str = ALL) -> dict[str, Curve]:
    """The curves whose area is `roc_auc` or `pr_auc`, by their runs' names and areas."""
    names, found = comparable.names(runs), {}
    for run in runs:
        tests = evaluate(run).tests(SUBSETS[subset])
        if curve := curves.curve({fold: t.ranking for fold, t in tests.items()}, _TRACES[area]):
            found[f"{names[run.pk]}: {summary(run)[subset].metrics[area].value:.3f}"] = curve
    return found


def roc(runs: Sequence[Run], subset: str = ALL, *, folds: bool = False) -> go.Figure:
    return result_charts.roc(curves_of(runs, "roc_auc", subset), folds=folds)


def precision_recall(runs: Sequence[Run], subset: str = ALL, *, folds: bool = False) -> go.Figure:
    measured = summary(runs[0])[subset]
    base_rate = measured.toxic / (measured.toxic + measured.non_toxic or 1)
    return result_charts.precision_recall(curves_of(runs, "pr_auc", subset), base_rate, folds=folds)


def curve_points(runs: Sequence[Run], subset: str) -> pd.DataFrame:
    """What both figures draw, for a file. `x` is the false positive rate, or recall."""
    parts = []
    for area in _TRACES:
        for name, curve in curves_of(runs, area, subset).items():
            low, high = curve.band or (np.nan, np.nan)
            mean, threshold = curve.heights.mean(axis=0), curve.thresholds.mean(axis=0)
            points = {"x": curves.GRID, "y": mean, "low": low, "high": high, "threshold": threshold}
            parts.append(pd.DataFrame({"run": name, "curve": area.removesuffix("_auc"), **points}))
    return pd.concat(parts) if parts else pd.DataFrame()


def calibration(run: Run, subset: str = ALL) -> pd.DataFrame:
    """Each comment counts once, with its mean prediction over the folds that test it."""
    rows = evaluate(run).rows(SUBSETS[subset])
    once = rows.groupby("comment_id")[["label", "prediction"]].mean()
    return curves.calibration(once["label"], once["prediction"])


def confusion(run: Run, subset: str, threshold: float) -> Confusion:
    """Summed over the folds."""
    tests = evaluate(run).tests(SUBSETS[subset]).values()
    counts = zip(*(astuple(test.ranking.at(threshold)) for test in tests), strict=True)
    return Confusion(*map(sum, counts))


def threshold_table(run: Run, subset: str, threshold: float) -> pd.DataFrame:
    tests = evaluate(run).tests(SUBSETS[subset])
    return pd.DataFrame(
        {"Metric": metric.title, "Threshold": threshold} | tables.estimate_cells(metric.mean(tests))
        for metric in at_threshold(threshold).values()
    )
