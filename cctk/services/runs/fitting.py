"""A worker's side of a run: training its unfinished folds, and storing each as it ends."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from cctk.errors import ConflictError
from cctk.models import registry
from cctk.models.base import Progress
from cctk.services.background.jobs import Claim
from cctk.services.runs import lessons, run_queue, runs
from cctk.services.runs.runs import Run
from cctk.services.study import dataset
from cctk.services.study.studies import Study
from cctk.store import run_rows
from cctk.store.database import Transaction
from cctk.training import cluster
from cctk.training.examples import thread_text
from cctk.training.folds import Fold, FoldResult, make_task, run_fold
from cctk.training.plans import Plan

_READING_SHARE = 0.8
"""About how much of a frozen model's time goes on reading the texts, which its first fold does."""


def train(claim: Claim) -> None:
    """Run the unfinished folds of the claimed job's run, and store each as it finishes."""
    run = runs.of_job(claim.workspace, claim.pk)
    plan = lessons.with_texts(plan_to_fit(run), run.study)
    done = {fold.fold for fold in run.folds}
    waiting = [fold for fold in plan.parts if fold not in done]
    curves = {(p["fold"], p["epoch"]): p for p in run.curves if p["fold"] in done}
    fractions = dict.fromkeys(waiting, 0.0)
    is_frozen = registry.entry(run.config.model).family == "frozen"
    reading = _READING_SHARE if is_frozen and not done else 0.0

    def draw(tx: Transaction, fold: int, epochs: Iterable[Progress]) -> None:
        curves.update({(fold, each.epoch): {"fold": fold, **each.curve_point()} for each in epochs})
        run_rows.RUNS.change(tx, run.pk, curves=[curves[key] for key in sorted(curves)])

    def report(fold: int, progress: Progress) -> None:
        fractions[fold] = max(fractions[fold], progress.fraction)
        epoch = f", epoch {progress.epoch}" if progress.epoch else ""
        stage = f"Fold {fold} of {run.config.folds}{epoch}: {progress.stage}"
        mean = sum(fractions.values()) / len(fractions)
        claim.report(reading * fractions[waiting[0]] + (1 - reading) * mean, stage)
        if progress.train_loss is not None:
            with claim.write() as tx:
                draw(tx, fold, [progress])

    key = runs.api_key(run)
    tasks = (make_task(plan, fold, run.requested_device, key) for fold in waiting)
    if address := claim.arguments.get("ray"):
        results = cluster.run_folds(address, tasks, report)
    else:
        cache = claim.workspace.folder("cache")
        results = (run_fold(task, cache, partial(report, task.fold)) for task in tasks)
    for result in results:
        claim.heartbeat()  # A run that was deleted meanwhile must leave no files.
        _write_files(runs.fold_folder(run, result.fold), result.files)
        with claim.write() as tx:
            add_fold(tx, run.pk, plan, result)
            draw(tx, result.fold, result.epochs)
        report(result.fold, Progress(1.0, "stored"))
    with claim.write() as tx:
        run_rows.RUNS.change(tx, run.pk, finished_at=time.time())
    run.study.key_file(run.key).unlink(missing_ok=True)


def plan_to_fit(run: Run) -> Plan:
    """The run's plan, with the texts that its model reads."""
    plan = run_queue.plan_of(run)
    if plan.data_fingerprint != run.data_fingerprint:
        raise ConflictError("The study's texts have changed since this run was queued. Start anew.")
    return _with_threads(plan, run.study) if run.config.thread else plan


def add_fold(tx: Transaction, run_pk: int, plan: Plan, result: FoldResult) -> None:
    columns = {field.name: getattr(result, field.name) for field in fields(Fold)}
    recorded = plan.record(result.fold, result.predictions, result.levels)
    run_rows.add_fold(tx, recorded, run_pk=run_pk, **columns)
    if result.probe is not None:
        run_rows.add_probe(tx, run_pk, result.fold, plan.record_probe(result.probe), result.seconds)


def _with_threads(plan: Plan, study: Study) -> Plan:
    """The plan with each comment's ancestors where its parent was."""
    data = dataset.load(study)
    ancestors = data.threads["ancestors"].set_axis(data.texts["comment_id"])
    threads = [thread_text(reversed(each)) for each in ancestors[plan.examples["comment_id"]]]
    return replace(plan, examples=plan.examples.assign(parent=threads))


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
