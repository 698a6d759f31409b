"""The results of a study's runs, for the Results page, the report and `cctk results`."""

from collections.abc import Iterator, Sequence
from typing import Any

from cctk.findings.document import Block, Blocks, Folded, Note, Section, Slot, Table, Tabs
from cctk.findings.results import (
    caveats,
    differences,
    headline,
    members,
    noticing,
    overview,
    slices,
    tables,
    thesis_tables,
    thresholds,
)
from cctk.services.runs import comparable, evaluation
from cctk.services.runs.runs import Run, all_runs
from cctk.services.study.studies import Study


def section(study: Study) -> Section | None:
    runs = comparable.best_first(evaluation.with_results(all_runs(study)))
    return Section("Models", [*headline.blocks(runs), *body(runs)]) if runs else None


def body(runs: Sequence[Run]) -> list[Block]:
    """All that follows the headline. The page fills each slot with its controls."""
    best = comparable.contenders(runs)[0]
    combined = list(members.blocks(runs))
    tabs: dict[str, Blocks] = {}
    if graded := overview.with_levels(runs):
        tabs["Levels"] = [Slot("levels", overview.levels(graded, graded[0]))]
    tabs |= {
        "Curves and tables": [
            Slot("overview", overview.blocks(runs, overview.leaders(runs))),
            *([Folded(members.TITLE, combined)] if combined else []),
            Folded(thesis_tables.TITLE, [Slot("thesis", thesis_tables.blocks(runs))]),
            Folded(
                "Each figure's interval, n and folds, and the reason behind each dash",
                [Slot("details", overview.details(runs, tables.MAIN_METRICS))],
            ),
        ],
        "Threshold": [Slot("threshold", thresholds.blocks(best))],
        "Slices": [Slot("slices", slices.reported(best)), Note(slices.NOTE)],
        "Compare": [Slot("compare", differences.questions(runs))],
        "Comments": [Slot("comments", differences.comments(runs))],
    }
    probed = Slot("probes", noticing.blocks(runs))
    return [probed, Tabs("results_tab", tabs), Folded("Method", [Note(caveats.METHOD)])]


def run_by_run(runs: Sequence[Run]) -> Iterator[Block]:
    """The headline, and then each run in whatever state it is, in tables that fit a terminal."""
    names, measured = comparable.names(runs), evaluation.with_results(runs)
    yield from headline.blocks(measured)
    for run in runs:
        took = f", {run.seconds:,.0f} s on {run.device}" if run.seconds else ""
        state = f"{names[run.pk]}: {run.status}{took}" + (f". {run.error}" if run.error else "")
        if run in measured:
            yield Table(state, tables.estimates(run, tables.MAIN_METRICS))
            yield from noticing.in_brief(run, measured)
        else:
            yield state
    yield from members.blocks(runs)
    if legend := caveats.legend(runs):
        yield Note(legend)
    if measured:
        yield Note(caveats.IN_BRIEF)
        yield from caveats.about_subset(measured, "switched")


def to_json(run: Run) -> dict[str, Any]:
    subsets = evaluation.summary(run) if run.config.goal.is_toxicity else {}
    return {
        "id": run.pk,
        "model": run.config.model,
        "labels": run.config.labels,
        "target": run.config.target,
        "status": run.status,
        "device": run.device,
        "seconds": run.seconds,
        "error": run.error,
        "judged_on": run.judged_on,
        "lessons": [
            {
                "study": lesson.study or None,
                "column": lesson.column,
                "model_labelled": lesson.arm is None,
                "comments": lesson.comments,
                "held_out": lesson.held_out,
            }
            for lesson in run.lessons
        ],
        "subsets": {
            key: {name: mean.to_json() for name, mean in measured.metrics.items()}
            for key, measured in subsets.items()
        },
        "classes": {
            key: {"toxic": measured.toxic, "non_toxic": measured.non_toxic}
            for key, measured in subsets.items()
        },
        **noticing.to_json(run),
        **members.to_json(run),
    }
