"""Cutting the test comments by the switch, the shift, the parent, a tag or an imported column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from cctk.charts.intervals import dot_plot
from cctk.errors import InputError
from cctk.findings.document import Block, Figure
from cctk.findings.results import caveats, tables
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import SUBSETS, Subset, SubsetMetrics, evaluate
from cctk.services.runs.runs import Run
from cctk.services.study import dataset, tags
from cctk.services.study.dataset import Dataset
from cctk.services.study.studies import Study
from cctk.stats.metrics import ALL_METRICS

MAX_VALUES = 12
"""A column with more values is cut at its quartiles if numeric, and else keeps its commonest."""

NOTE = (
    "A slice's n and class counts are the test comments of one fold, on average. A slice with one "
    "class has no ROC AUC. The Brier score, the mean squared error, suits any: lower is better."
)
NONE = "No test comment is in any of these slices."

COLUMN = "column:"
_SHIFTS = {
    "No shift": (-1.0, 0.0),
    "Up to 0.25": (0.0, 0.25),
    "0.25 to 0.5": (0.25, 0.5),
    "Over 0.5": (0.5, 1.0),
}


@dataclass(frozen=True)
class Dimension:
    title: str
    subsets: Callable[[], list[Subset]]
    is_reported: bool = True
    """A column with many values may hold names or ids, so it stays out of the report."""


def dimensions(study: Study) -> dict[str, Dimension]:
    """By their names in commands. Parents' labels, tags and columns are read as they are now."""
    data = dataset.load(study)
    columns = {
        f"{COLUMN}{name}": Dimension(
            f"Column: {name}",
            partial(_by_column, data, name),
            data.extras[name].nunique() <= MAX_VALUES,
        )
        for name in data.extras
    }
    return {
        "direction": Dimension("Direction of the switch", _by_direction),
        "shift": Dimension("Size of the shift", _by_shift),
        "parent": Dimension("The parent's label", partial(_by_parent, data)),
        "tag": Dimension("Tag", partial(_by_tag, data)),
        **columns,
    }


def named(study: Study, name: str) -> Dimension:
    found = dimensions(study)
    if name not in found:
        raise InputError(f'This study cannot be sliced by "{name}". Choose {", ".join(found)}.')
    return found[name]


def blocks(runs: Sequence[Run], dimension: Dimension, metric: str) -> list[Block]:
    """Empty if no slice holds a test comment."""
    frame, by = table(runs, dimension, metric), dimension.title[0].lower() + dimension.title[1:]
    if frame.empty:
        return []
    listed = tables.readable(f"Slices by {by}", frame, caveats.legend(runs))
    title = ALL_METRICS[metric].title
    draw = partial(dot_plot, listed.headed, "Slice", "Value", title, "Run")
    notes = caveats.about_subset(runs, "switched") if dimension.subsets is _by_direction else []
    return [Figure(f"{title} by {by}", draw), listed, *notes]


def reported(run: Run) -> Iterator[Block]:
    for dimension in dimensions(run.study).values():
        if dimension.is_reported:
            yield from blocks([run], dimension, "brier")


def table(runs: Sequence[Run], dimension: Dimension, metric: str) -> pd.DataFrame:
    """One row for each run and each slice that holds a test comment of that run."""
    names, subsets, rows = comparable.names(runs), dimension.subsets(), []
    for run in runs:
        for subset in subsets:
            measured = SubsetMetrics.of(evaluate(run).tests(subset), {metric: ALL_METRICS[metric]})
            if not measured.is_empty:
                row = {"run": names[run.pk], "slice": subset.title}
                rows.append(row | tables.metric_cells(measured, metric))
    return pd.DataFrame(rows)


def _by_direction() -> list[Subset]:
    return [
        Subset("Up: toxic only with context", lambda rows: rows["switch"] == "up"),
        Subset("Down: toxic only without", lambda rows: rows["switch"] == "down"),
        SUBSETS["not_switched"],
    ]


def _by_shift() -> list[Subset]:
    def between(low: float, high: float, rows: pd.DataFrame) -> pd.Series:
        return rows["shift"].abs().round(9).between(low, high, inclusive="right")

    return [Subset(title, partial(between, *ends)) for title, ends in _SHIFTS.items()]


def _by_parent(data: Dataset) -> list[Subset]:
    names = data.parents["label_parent"].map({0.0: "Non-toxic parent", 1.0: "Toxic parent"})
    unlabelled = data.texts["parent"].eq("").map({True: "No parent", False: "Unrated parent"})
    return _grouped(data, names.astype(object).fillna(unlabelled).astype(str))


def _by_tag(data: Dataset) -> list[Subset]:
    tagged = tags.of(data.study).set_index("comment_pk")["tag"]
    return _grouped(data, tagged[tagged.index.isin(data.comments.index)])


def _by_column(data: Dataset, name: str) -> list[Subset]:
    values = data.extras[name].str.strip()
    numbers = pd.to_numeric(values, errors="coerce")
    is_numeric = (numbers.abs() < float("inf")) | (values == "")
    if values.nunique() > MAX_VALUES and is_numeric.all():
        edges = numbers.quantile([0.25, 0.5, 0.75]).unique()
        quartile = numbers.dropna().map(edges.searchsorted)
        # The ends are named as they were written: rounded, two quartiles could share a title.
        ends = numbers.groupby(quartile).agg(["idxmin", "idxmax"]).map(values.get)
        titles = ends["idxmin"] + " to " + ends["idxmax"]
        named = quartile.map(titles).reindex(values.index, fill_value="(empty)")
        return _grouped(data, named.astype(pd.CategoricalDtype([*titles, "(empty)"])))
    common = values.isin(values.value_counts().index[:MAX_VALUES])
    return _grouped(data, values.replace("", "(empty)").where(common, "(other values)"))


def _grouped(data: Dataset, values: pd.Series) -> list[Subset]:
    """A subset for each value. `values` is indexed by `comment_pk`, which may repeat."""

    def among(comment_ids: pd.Series, rows: pd.DataFrame) -> pd.Series:
        return rows["comment_id"].isin(comment_ids)

    ids = data.texts["comment_id"]
    return [
        Subset(str(value), partial(among, ids[group.index]))
        for value, group in values.groupby(values)
    ]
