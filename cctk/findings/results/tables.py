"""Results as tables of numbers. A wide table's columns have two levels, such as subset, metric."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from cctk.findings.results import published
from cctk.formats.cells import escape_cell
from cctk.models.config import BINARY, LEVEL, PROBABILITY
from cctk.services.runs import comparable, comparison
from cctk.services.runs import runs as run_service
from cctk.services.runs.comparison import Comparison
from cctk.services.runs.evaluation import ALL, SUBSETS, SubsetMetrics, subsets_of, summary
from cctk.services.runs.runs import Run
from cctk.stats.fold_means import FoldMean
from cctk.stats.metrics import ALL_METRICS, LEVEL_METRICS, METRICS

THESIS_METRICS = ("precision", "recall", "f1", "roc_auc")
TARGET_TITLES = {BINARY: "Binary labels", PROBABILITY: "Probability labels", LEVEL: "Levels"}
RUN = ("", "Run")
PREDICTION_COLUMNS = ["run", "fold", "part", "comment_id", "label", "switched", "prediction"]

Row = dict[tuple[str, str], Any]


def by_subset(
    runs: Sequence[Run],
    target: str,
    metrics: Sequence[str] = THESIS_METRICS,
    *,
    intervals: bool = False,
    thesis: bool = False,
) -> pd.DataFrame:
    """The runs with one target, by subset and metric. The index is the run's pk, or 0."""
    named, chosen = comparable.names(runs), [run for run in runs if run.config.target == target]
    subsets = subsets_of(runs)
    rows: list[Row] = []
    for run in chosen:
        rows.append({RUN: named[run.pk]})
        for key in subsets:
            for metric in metrics:
                column = (SUBSETS[key].title, METRICS[metric].title)
                rows[-1] |= _cells(column, summary(run)[key].metrics[metric], intervals)
    if thesis and target != LEVEL:
        soft = {model: aucs[1:] for model, aucs in published.TARGETS_AUC.items()}
        figures: Mapping[str, Sequence[float]] = published.BINARY_AUC if target == BINARY else soft
        rows += _published(figures, [(SUBSETS[key].title, "ROC AUC") for key in subsets])
    return _wide(rows, [run.pk for run in chosen])


def by_target(
    runs: Sequence[Run],
    metrics: Sequence[str] = THESIS_METRICS,
    *,
    subset: str = ALL,
    intervals: bool = False,
    thesis: bool = False,
) -> pd.DataFrame:
    """Each probability run beside its binary twin, with their paired difference."""
    pairs = comparison.SOFT_LABELS.pairs(runs)
    rows: list[Row] = []
    for soft, hard in pairs:
        rows.append({RUN: f"{soft.name} and #{hard.pk}"})
        for run in (hard, soft):
            for metric in metrics:
                column = (TARGET_TITLES[run.config.target], METRICS[metric].title)
                rows[-1] |= _cells(column, summary(run)[subset].metrics[metric], intervals)
        for metric in metrics:
            difference = comparison.compare(soft, hard, metric, subset).difference
            rows[-1] |= _cells(("Difference", METRICS[metric].title), difference, intervals)
    if thesis and subset == ALL:
        columns = [(TARGET_TITLES[target], "ROC AUC") for target in (BINARY, PROBABILITY)]
        rows += _published(published.TARGETS_AUC, columns)
    return _wide(rows, [soft.pk for soft, _ in pairs])


def flat(wide: pd.DataFrame) -> pd.DataFrame:
    """A wide table with one level of columns, for a file."""
    return wide.set_axis([": ".join(filter(None, column)) for column in wide.columns], axis=1)


def details(runs: Sequence[Run], metrics: Sequence[str] = tuple(METRICS)) -> pd.DataFrame:
    """One row a figure, with its interval, n, class counts and each fold's value."""
    named, subsets = comparable.names(runs), subsets_of(runs)
    return pd.DataFrame(
        {"Run": named[run.pk], "Subset": SUBSETS[key].title, **figure(measured, metric)}
        | dict(zip(_fold_titles(run), measured.metrics[metric].folds, strict=True))
        for run in runs
        for key, measured in summary(run).items()
        if key in subsets
        for metric in (*metrics, *LEVEL_METRICS)
        if metric in measured.metrics
    )


def estimates(run: Run, metrics: Sequence[str]) -> pd.DataFrame:
    """One run in few columns: a row a metric and a column a subset, as text with the intervals."""
    measured = summary(run)
    shown = [metric for metric in (*metrics, *LEVEL_METRICS) if metric in measured[ALL].metrics]
    table = {"Metric": [*(ALL_METRICS[name].title for name in shown), "Toxic, non-toxic a fold"]}
    for key in subsets_of([run]):
        counts = f"{measured[key].toxic:,.1f}, {measured[key].non_toxic:,.1f}"
        table[SUBSETS[key].title] = [
            *(_text(measured[key].metrics[name]) for name in shown),
            counts,
        ]
    return pd.DataFrame(table)


def differences(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Run": each.run.name, "Baseline": each.baseline.name}
        | {"Metric": ALL_METRICS[each.metric].title, "Verdict": each.verdict}
        | estimate_cells(each.difference, "Difference")
        for each in comparisons
    )


def figure(measured: SubsetMetrics, metric: str) -> dict[str, Any]:
    counts = {"Toxic": measured.toxic, "Non-toxic": measured.non_toxic}
    cells = estimate_cells(measured.metrics[metric])
    note = cells.pop("Note")
    return {"Metric": ALL_METRICS[metric].title, **cells, **counts, "Note": note}


def estimate_cells(mean: FoldMean, title: str = "Value") -> dict[str, Any]:
    return {
        title: _number(mean.value),
        "Low": _number(mean.low),
        "High": _number(mean.high),
        "n": mean.n,
        "Folds": len(mean.folds) - mean.left_out,
        "Note": mean.caveat,
    }


def predictions_csv(runs: Sequence[Run]) -> Iterator[str]:
    """Every stored prediction, a run at a time. `switched` is empty without both arms' labels."""
    levels = ["level", "predicted_level"] if any(r.config.target == LEVEL for r in runs) else []
    yield "\ufeff" + ",".join(PREDICTION_COLUMNS + levels) + "\r\n"
    for run in runs:
        rows = run_service.predictions(run)
        rows = rows.assign(
            run=run.pk,
            comment_id=rows["comment_id"].map(escape_cell),
            switched=(rows["switch"] != "").astype("Int8").where(rows["compared"]),
        )
        rows = rows.reindex(columns=PREDICTION_COLUMNS + levels)
        yield rows.astype(dict.fromkeys(levels, "Int64")).to_csv(
            index=False, header=False, lineterminator="\r\n"
        )


def _cells(column: tuple[str, str], mean: FoldMean, intervals: bool) -> Row:
    group, title = column
    ends = {(group, f"{title} low"): mean.low, (group, f"{title} high"): mean.high}
    cells = {column: mean.value} | (ends if intervals else {})
    return {key: _number(value) for key, value in cells.items()}


def _text(mean: FoldMean) -> str:
    left_out = f", {mean.left_out} left out" if mean.n and mean.left_out else ""
    return mean.text() + left_out + (", too narrow: equal folds" if mean.folds_alike else "")


def _published(figures: Mapping[str, Sequence[float]], columns: list[tuple[str, str]]) -> list[Row]:
    return [
        {RUN: f"{model} · {published.MARK}", **dict(zip(columns, aucs, strict=False))}
        for model, aucs in figures.items()
    ]


def _wide(rows: list[Row], pks: list[int]) -> pd.DataFrame:
    table = pd.DataFrame(rows or {RUN: []}, index=pks + [0] * (len(rows) - len(pks)))
    return table.set_axis(pd.MultiIndex.from_tuples(table.columns), axis=1)


def _fold_titles(run: Run) -> list[str]:
    return [f"Fold {done.fold}" for done in run.folds]


def _number(value: float | None) -> float:
    return float("nan") if value is None else value
