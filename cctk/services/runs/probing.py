"""Probing a finished run from its saved models: one of an earlier release, or a server's.

Any other run that reads the parent is probed as it trains.
"""

import time
from dataclasses import replace
from functools import partial

from cctk.errors import ConflictError, NotFoundError
from cctk.models.base import Progress
from cctk.models.saved import load_model
from cctk.services.background import jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.runs import fitting, probes, runs
from cctk.services.runs.runs import Run
from cctk.store import run_rows
from cctk.training import swaps
from cctk.training.folds import make_task

JOB = "probe_run"


def check(run: Run) -> None:
    """Refuse a run that cannot be probed now."""
    name = f"Run {run.plain_name}"
    if not probes.applies(run):
        raise ConflictError(f"{name} has no probe: it does not judge a comment with its parent.")
    if cause := probes.obstacle(run):
        raise ConflictError(f"{name} has no probe: {cause}. See its members' probes.")
    if run.status != "done":
        raise ConflictError(f"{name} has not finished. Finish it, and then probe it.")
    if probes.of(run).is_complete:
        raise ConflictError(f"{name} has been probed already.")
    if not all(runs.fold_folder(run, done.fold).is_dir() for done in run.folds):
        raise NotFoundError(f"{name} has no saved models in this workspace. Train it again.")


def warning(run: Run) -> str:
    """What to know before a server is probed. Empty for a model on this machine."""
    if not run.config.server:
        return ""
    tested = probes.of(run).unprobed
    return (
        f"Comments will leave this machine: they are sent to {run.config.server}, in up to "
        f"{2 * tested:,} requests, or {3 * tested:,} if the run's own answers are no longer cached."
    )


def queue(run: Run, device: str = "auto", *, api_key: str = "", held: bool = False) -> int:
    """Queue the job unless one is under way, and return its key."""
    check(run)
    if (earlier := latest(run)) and not earlier.is_over:
        return earlier.pk
    with run.study.db.locked(run.study.pk) as tx:
        runs.require_stored(tx, run)
        run.study.key_file(run.key).unlink(missing_ok=True)  # That of a probe that failed.
        if api_key and run.config.server:
            runs.keep_key(run.study, run.key, api_key)
        arguments = {"run": run.key, "device": device}
        return jobs.add(tx, JOB, arguments, lane="training", study_pk=run.study.pk, held=held)


def latest(run: Run) -> Job | None:
    return jobs.latest(run.study.workspace, JOB, run.study.pk, run=run.key)


def work(claim: Claim) -> None:
    """Probe each fold that has no probe, and store it as it ends."""
    run = next((r for r in runs.all_runs(claim.study) if r.key == claim.arguments["run"]), None)
    if run is None:
        raise NotFoundError("This run has been deleted.")
    plan, key, cache = fitting.plan_to_fit(run), runs.api_key(run), claim.workspace.folder("cache")
    waiting = [done for done in run.folds if done.fold not in probes.of(run).folds]

    def report(place: int, progress: Progress) -> None:
        claim.report(place / len(waiting), f"Fold {waiting[place].fold}: {progress.stage}")

    for place, done in enumerate(waiting):
        started = time.monotonic()
        model = load_model(runs.fold_folder(run, done.fold), claim.arguments["device"], cache)
        model.runtime = replace(model.runtime, report=partial(report, place), api_key=key)
        epochs = sum(point["fold"] == done.fold for point in run.curves)
        found = swaps.probe(model, make_task(plan, done.fold, "auto").test, None, epochs)
        with claim.write() as tx:
            runs.require_stored(tx, run)
            seconds = done.seconds + time.monotonic() - started
            run_rows.add_probe(tx, run.pk, done.fold, plan.record_probe(found), seconds)
    run.study.key_file(run.key).unlink(missing_ok=True)
