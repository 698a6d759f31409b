"""Bringing your own model: a study's folds out, and the model's predictions in as a run."""

import time
from pathlib import Path
from typing import Any

import pandas as pd

from cctk.formats import files
from cctk.models.config import RunConfig
from cctk.services.runs import fitting, run_queue, runs
from cctk.services.runs.runs import Run
from cctk.services.study.studies import MAX_NAME_LENGTH, Study
from cctk.services.workspace.names import one_line
from cctk.store import run_rows
from cctk.training import outside
from cctk.training.examples import judging_arm
from cctk.training.folds import FoldResult
from cctk.training.options import check_values
from cctk.training.plans import Plan
from cctk.training.splits import TRAIN, split

ELSEWHERE = "elsewhere"


def fold_table(study: Study, **options: Any) -> pd.DataFrame:
    """The splits that every run with these `folds`, `seed` and `keep_together` gets."""
    return outside.fold_table(_plan(study, "", **options))


def import_predictions(
    study: Study, path: Path, name: str, folds: int | None, **options: Any
) -> tuple[Run, list[str]]:
    """A finished run `imported:NAME`, and warnings. By default it has as many folds as the file."""
    refusal = f"Give the model a name: one line of 1 to {MAX_NAME_LENGTH} characters."
    name = one_line(name, MAX_NAME_LENGTH, refusal)
    sheet = files.read(path, outside.header_fit)
    table = outside.tidy(sheet)
    if folds is None:
        folds = int(table["fold"].max()) if "fold" in table else RunConfig.folds
    plan = _plan(study, name, folds=folds, **options)
    predictions = outside.by_fold(table, plan, sheet)
    row = run_queue.run_row(study, plan, ELSEWHERE)
    with study.db.locked(study.pk) as tx:
        run_pk = run_rows.add(tx, finished_at=time.time(), **row)
        for fold, values in predictions.items():
            offered = int((plan.parts[fold] == TRAIN).sum())
            result = FoldResult(fold, offered, 0.0, ELSEWHERE, ELSEWHERE, {}, values, files={})
            fitting.add_fold(tx, run_pk, plan, result)
    return runs.get(study.workspace, run_pk), outside.doubts(table, plan, sheet)


def _plan(study: Study, name: str, **options: Any) -> Plan:
    examples = run_queue.examples(study)
    config = RunConfig(outside.PREFIX + name, judging_arm(examples), **options)
    check_values(config)
    if config.keep_together != "text":
        examples = run_queue.with_places(study, examples)
    return Plan(config, examples, split(examples, config.folds, config.seed, config.keep_together))
