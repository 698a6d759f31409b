"""Results laid out as the thesis lays them out: a row a run, and columns by subset and metric."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cctk.findings.document import Block, Note, Table
from cctk.findings.results import caveats, published, tables
from cctk.models.goals import BINARY, PROBABILITY, TOXICITY_GOALS, Goal
from cctk.services.runs import comparable, comparison
from cctk.services.runs.evaluation import ALL, SUBSETS, subsets_of, summary
from cctk.services.runs.runs import Run
from cctk.stats.fold_means import FoldMean
from cctk.stats.metrics import METRICS, THRESHOLD

TITLE = f"The thesis's table: each subset, with precision, recall and F1 at {THRESHOLD}"
BOTH_TITLE = "Binary against probability labels"
THESIS_METRICS = ("precision", "recall", "f1", "roc_auc")
RUN = ("", "Run")

Cells = dict[tuple[str, str], Any]


@dataclass(frozen=True)
class Layout:
    metrics: Sequence[str] = THESIS_METRICS
    intervals: bool = False
    thesis: bool = False
    """Whether to add the rows that the thesis published."""

    def cells(self, group: str, means: Mapping[str, FoldMean]) -> Cells:
        found: Cells = {}
        for metric in self.metrics:
            title, cells = METRICS[metric].title, tables.estimate_cells(means[metric])
            found[group, title] = cells["value"]
            if self.intervals:
                found |= {(group, f"{title} {end}"): cells[end] for end in ("low", "high")}
        return found


def blocks(runs: Sequence[Run]) -> Iterator[Block]:
    """Each table that holds one of these runs, with the thesis's rows if it has their models."""
    layout = Layout(thesis=any(run.config.model in published.MODELS for run in runs))
    for goal in goals_of(runs):
        yield by_subset(runs, goal, layout)
    if comparison.SOFT_LABELS.pairs(runs):
        yield by_goal(runs, layout)
    yield note(runs, layout)


def goals_of(runs: Sequence[Run]) -> list[Goal]:
    return [goal for goal in TOXICITY_GOALS if any(run.config.goal is goal for run in runs)]


def by_subset(runs: Sequence[Run], goal: Goal, layout: Layout) -> Table:
    """The runs with one goal."""
    named, subsets = comparable.names(runs), subsets_of(runs)
    rows: list[Cells] = []
    for run in runs:
        if run.config.goal is goal:
            rows.append({RUN: named[run.pk]})
            for key in subsets:
                rows[-1] |= layout.cells(SUBSETS[key].title, summary(run)[key].metrics)
    if layout.thesis and not goal.has_levels:
        figures = published.BINARY_AUC if goal is BINARY else published.PROBABILITY_AUC
        rows += _published(figures, [SUBSETS[key].title for key in subsets])
    return _wide(goal.title, rows)


def by_goal(runs: Sequence[Run], layout: Layout, subset: str = ALL) -> Table:
    """Each probability run beside its binary twin, with their paired difference."""
    rows: list[Cells] = []
    for soft, hard in comparison.SOFT_LABELS.pairs(runs):
        rows.append({RUN: f"{soft.name} and #{hard.pk}"})
        for run in (hard, soft):
            rows[-1] |= layout.cells(run.config.goal.title, summary(run)[subset].metrics)
        differences = {
            metric: comparison.compare(soft, hard, metric, subset).difference
            for metric in layout.metrics
        }
        rows[-1] |= layout.cells("Difference", differences)
    if layout.thesis and subset == ALL:
        rows += _published(published.BOTH_AUC, [BINARY.title, PROBABILITY.title])
    return _wide(BOTH_TITLE, rows)


def note(runs: Sequence[Run], layout: Layout) -> Note:
    shown = list(published.BINARY_AUC) if layout.thesis else []
    said = [
        f"Unless marked as tuned, precision, recall and F1 are at {THRESHOLD}, which a rare class "
        "seldom reaches.",
        caveats.marks_in([*(run.name for run in runs), *shown]),
        caveats.on_switched(runs),
        published.NOTE if layout.thesis else "",
    ]
    return Note(" ".join(filter(None, said)))


def _published(figures: Mapping[str, Sequence[float]], groups: list[str]) -> list[Cells]:
    columns = [(group, METRICS["roc_auc"].title) for group in groups]
    return [
        {RUN: f"{model} · {published.MARK}", **dict(zip(columns, aucs, strict=False))}
        for model, aucs in figures.items()
    ]


def _wide(title: str, rows: list[Cells]) -> Table:
    frame = pd.DataFrame(rows or {RUN: []})
    return Table(title, frame.set_axis(pd.MultiIndex.from_tuples(frame.columns), axis=1), wide=True)
