"""The tables that the findings about runs share. Columns are identifiers, with `HEADINGS`."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from cctk.findings.document import Table
from cctk.findings.results import caveats
from cctk.formats.cells import escape_cell
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import ALL, SUBSETS, SubsetMetrics, subsets_of, summary
from cctk.services.runs.runs import Run, predictions
from cctk.stats.fold_means import FoldMean
from cctk.stats.metrics import ALL_METRICS, LEVEL_METRICS, METRICS

LEADING_METRICS = ("roc_auc", "precision_tuned", "recall_tuned", "f1_tuned")
"""They come first because a model of a rare class may flag nothing at 0.5, and have an F1 of 0."""
MAIN_METRICS = (*LEADING_METRICS, "precision", "recall", "f1")
PREDICTION_COLUMNS = ["run", "fold", "part", "comment_id", "label", "switched", "prediction"]
HEADINGS = {
    "run": "Run",
    "baseline": "Baseline",
    "subset": "Subset",
    "slice": "Slice",
    "metric": "Metric",
    "threshold": "Threshold",
    "verdict": "Verdict",
    "value": "Value",
    "difference": "Difference",
    "low": "Low",
    "high": "High",
    "folds": "Folds",
    "toxic": "Toxic",
    "non_toxic": "Non-toxic",
    "note": "Note",
}


def readable(title: str, frame: pd.DataFrame, note: str = "") -> Table:
    """A frame with headings, and without the metric's `key`, which is for scripts."""
    return Table(title, frame.drop(columns="key", errors="ignore"), note, headings=HEADINGS)


def run_table(title: str, runs: Sequence[Run], metrics: Sequence[str], subset: str) -> Table:
    """A row a run, with each figure as text. Its download has the numbers."""
    named, rows = comparable.names(runs), []
    for run in runs:
        found = summary(run)[subset].metrics
        cells = {ALL_METRICS[name].title: _text(found[name]) for name in metrics}
        rows.append({"Run": named[run.pk], **cells, "Based on": found[metrics[0]].basis})
    note = f"Means over folds [95% interval]. {caveats.legend(runs)}".strip()
    return Table(
        title, pd.DataFrame(rows), note, wide=True, download=lambda: details(runs, metrics)
    )


def details(runs: Sequence[Run], metrics: Sequence[str] = tuple(METRICS)) -> pd.DataFrame:
    """One row a figure, with its interval, n, class counts and each fold's value."""
    named, subsets = comparable.names(runs), subsets_of(runs)
    frame = pd.DataFrame(
        {"run": named[run.pk], "subset": SUBSETS[key].title, **metric_cells(measured, metric)}
        | {
            f"Fold {done.fold}": value
            for done, value in zip(run.folds, measured.metrics[metric].folds, strict=True)
        }
        for run in runs
        for key, measured in summary(run).items()
        if key in subsets
        for metric in dict.fromkeys((*metrics, *LEVEL_METRICS))
        if metric in measured.metrics
    )
    return readable("", frame).headed


def estimates(run: Run, metrics: Sequence[str]) -> pd.DataFrame:
    """One run in few columns: a row a metric and a column a subset, as text with the intervals."""
    measured = summary(run)
    shown = [metric for metric in (*LEVEL_METRICS, *metrics) if metric in measured[ALL].metrics]
    table = {"Metric": [*(ALL_METRICS[name].title for name in shown), "Toxic, non-toxic a fold"]}
    for key in subsets_of([run]):
        part = measured[key]
        counts = f"{part.toxic:,.1f}, {part.non_toxic:,.1f}"
        table[SUBSETS[key].title] = [*(_text(part.metrics[name]) for name in shown), counts]
    return pd.DataFrame(table)


def metric_cells(measured: SubsetMetrics, metric: str) -> dict[str, Any]:
    names = {"key": metric, "metric": ALL_METRICS[metric].title}
    cells = estimate_cells(measured.metrics[metric])
    note = cells.pop("note")
    return names | cells | {"toxic": measured.toxic, "non_toxic": measured.non_toxic, "note": note}


def estimate_cells(mean: FoldMean, name: str = "value") -> dict[str, Any]:
    numbers = {name: mean.value, "low": mean.low, "high": mean.high}
    return {
        **{key: float("nan") if number is None else number for key, number in numbers.items()},
        "n": mean.n,
        "folds": len(mean.folds) - mean.left_out,
        "note": mean.caveat,
    }


def predictions_csv(runs: Sequence[Run]) -> Iterator[str]:
    """Every stored prediction, a run at a time. `switched` is empty without both arms' labels."""
    levels = ["level", "predicted_level"] if any(r.config.goal.has_levels for r in runs) else []
    yield "\ufeff" + ",".join(PREDICTION_COLUMNS + levels) + "\r\n"
    for run in runs:
        rows = predictions(run)
        rows = rows.assign(
            run=run.pk,
            comment_id=rows["comment_id"].map(escape_cell),
            switched=(rows["switch"] != "").astype("Int8").where(rows["compared"]),
        )
        rows = rows.reindex(columns=PREDICTION_COLUMNS + levels)
        yield rows.astype(dict.fromkeys(levels, "Int64")).to_csv(
            index=False, header=False, lineterminator="\r\n"
        )


def _text(mean: FoldMean) -> str:
    left_out = f", {mean.left_out} left out" if mean.n and mean.left_out else ""
    return mean.text() + left_out + (", too narrow: equal folds" if mean.folds_alike else "")
