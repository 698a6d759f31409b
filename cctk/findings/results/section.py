"""The models' part of a study's report."""

import pandas as pd

from cctk.charts import result_charts
from cctk.charts.level_charts import confusion as level_confusion
from cctk.findings.document import Block, Caution, Figure, Section, Table
from cctk.findings.results import caveats, figures, level_results, published, slices, tables
from cctk.services.runs import comparable, comparison, evaluation, hard_comments
from cctk.services.runs import runs as run_service
from cctk.services.runs.runs import Run
from cctk.services.study.studies import Study

CURVES = 4
COMMENTS = 10


def section(study: Study) -> Section | None:
    runs = comparable.best_first(evaluation.with_results(run_service.all_runs(study)))
    if not runs:
        return None
    peers = comparable.contenders(runs)
    blocks: list[Block] = [
        f"{comparable.finding(runs)} {caveats.legend(runs)}".strip(),
        *map(Caution, caveats.notes(runs)),
        *_levels(level_results.among(runs)),
        Figure("ROC curves of the best runs", figures.roc(peers[:CURVES]), figures.CURVES_NOTE),
        Figure("Their precision-recall curves", figures.precision_recall(peers[:CURVES])),
        *_tables(runs),
        *_best_run(peers[0]),
        *_questions(runs),
        *_comments(runs),
    ]
    return Section("Models", [b for b in blocks if not (isinstance(b, Table) and b.frame.empty)])


def _levels(runs: list[Run]) -> list[Block]:
    if not runs:
        return []
    note = f"{level_results.lead(runs)} {caveats.LEVELS_METHOD}".strip()
    title = f"Levels of {runs[0].name}, summed over folds"
    return [
        Table("Runs that predict levels, by CEM", level_results.table(runs), note),
        Figure(title, level_confusion(level_results.confusion(runs[0]))),
    ]


def _tables(runs: list[Run]) -> list[Block]:
    thesis = any(run.config.model in published.MODELS for run in runs)
    wide = {
        title: tables.by_subset(runs, target, thesis=thesis)
        for target, title in tables.TARGET_TITLES.items()
    }
    wide["Both targets"] = tables.by_target(runs, thesis=thesis)
    detailed = tables.details(runs, tables.THESIS_METRICS)
    cautions = [published.NOTE if thesis else "", caveats.on_switched(runs)]
    return [
        *(Table(title, tables.flat(table)) for title, table in wide.items() if table.index.any()),
        *map(Caution, filter(None, cautions)),
        Table("Each figure with its interval and folds", detailed, caveats.METHOD),
    ]


def _best_run(run: Run) -> list[Block]:
    return [
        Figure(f"Calibration of {run.name}", result_charts.calibration(figures.calibration(run))),
        Figure(
            f"{run.name} at 0.5, summed over folds",
            result_charts.confusion(figures.confusion(run, evaluation.ALL, 0.5)),
        ),
        *(
            Table(f"By {each.title.lower()}", slices.table([run], each, "brier"))
            for each in slices.dimensions(run.study).values()
            if each.is_reported
        ),
    ]


def _questions(runs: list[Run]) -> list[Block]:
    blocks: list[Block] = []
    for question in comparison.QUESTIONS:
        if answers := question.answers(runs):
            title = "Paired differences, on all test comments"
            blocks += [question.sentence(answers), Table(title, tables.differences(answers))]
    return blocks


def _comments(runs: list[Run]) -> list[Block]:
    hardest = _first(hard_comments.hardest(comparable.contenders(runs)))
    note = "Each run is judged at its tuned threshold. The Results page lists more."
    blocks: list[Block] = [Table("Comments that most runs get wrong", hardest, note)]
    for aware, twin in comparison.PARENT.pairs(runs)[:1]:
        differing = _first(hard_comments.twins_differ(aware, twin))
        note = f"{aware.name} against the baseline {twin.name}, as means over the test folds."
        blocks.append(Table("Where reading the parent matters most", differing, note))
    return blocks


def _first(listed: pd.DataFrame) -> pd.DataFrame:
    return listed.head(COMMENTS).drop(columns="Id")
