"""Queueing runs, and stopping, retrying and deleting them."""

import secrets
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from cctk.errors import ConflictError, InputError
from cctk.models import registry
from cctk.models.base import FEATURE
from cctk.models.config import RunConfig
from cctk.models.goals import LEVEL
from cctk.schemes.scheme import ARMS
from cctk.services.background import jobs
from cctk.services.background.jobs import Lane
from cctk.services.runs import lessons, runs
from cctk.services.runs.runs import Run
from cctk.services.study import dataset, withheld
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.store import run_rows, scoring_rows
from cctk.store.database import Transaction
from cctk.training import cluster
from cctk.training.examples import LABEL_COLUMNS, SCORE_COLUMNS
from cctk.training.options import DEVICES
from cctk.training.plans import Plan, make_plans

JOB = "train"


@dataclass(frozen=True)
class Deletion:
    name: str
    job_pk: int | None
    """A run that is retried gets another."""
    is_published: bool

    @property
    def warning(self) -> str:
        said = f"Run {self.name} goes, with its predictions, saved models and audits."
        if self.is_published:
            said += " The scoring API serves it, and will stop answering."
        return f"{said} This cannot be undone."


def examples(study: Study) -> pd.DataFrame:
    """The study's labelled comments as they are now, as `cctk.training.examples` describes."""
    withheld.require_texts(study, "Training")
    data = dataset.load(study)
    labelled = data.labels[[f"label_{arm}" for arm in ARMS]].notna().any(axis=1)
    data = data.only((labelled & (data.texts["text"] != "")).to_numpy())
    labels = data.labels[[*LABEL_COLUMNS, *SCORE_COLUMNS]]
    parts = [data.texts.drop(columns="title"), labels, data.imported_scores]
    if study.scheme.features:
        parts += [data.features(arm).add_prefix(f"{arm}:{FEATURE}") for arm in ARMS]
    return pd.concat(parts, axis=1).sort_values("comment_id", ignore_index=True)


def plans_for(study: Study, configs: list[RunConfig], table: pd.DataFrame) -> list[Plan]:
    """Settle these runs on the study's `examples`, in its language and with its scheme's levels."""
    scheme = study.scheme
    levels: dict[str, Any] = {"levels": scheme.raw_codes, "toxic_levels": scheme.toxic_codes}
    configs = [replace(config, language=study.language) for config in configs]
    configs = [replace(c, **levels) if c.target == LEVEL.name else c for c in configs]
    if any(config.keep_together != "text" for config in configs):
        table = with_places(study, table)
    return make_plans(table, configs, partial(lessons.read, study, table))


def with_places(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """The examples with their `thread` and `article`, for splits that keep those whole."""
    data = dataset.load(study)
    places = data.threads[["thread", "article"]].set_axis(data.texts["comment_id"])
    return table.join(places, on="comment_id")


def queue(
    study: Study,
    configs: list[RunConfig],
    device: str = "auto",
    *,
    api_key: str = "",
    held: bool = False,
    lane: Lane = "training",
    ray: str | None = None,
    unless_waiting: bool = False,
) -> list[Run]:
    """Queue a run for each distinct configuration, or for none if one of them cannot run.

    `ray` is the address of a cluster to run their folds on. `unless_waiting` leaves out those
    that are already queued or running.
    """
    if ray:
        cluster.check(ray)
    else:
        for config in configs:
            registry.require_libraries(config.model)
    if device not in DEVICES:
        raise InputError(f'"{device}" is not a device. Choose {" or ".join(DEVICES)}.')
    plans = plans_for(study, configs, examples(study))
    rows = {plan.config: run_row(study, plan, device) for plan in plans}
    with study.db.locked(study.pk) as tx:
        if unless_waiting:
            waiting = set(map(RunConfig.from_json, run_rows.waiting_configs(tx, study.pk)))
            rows = {config: row for config, row in rows.items() if config not in waiting}
            if not rows:
                raise ConflictError("That is already queued or running, so nothing was added.")
        pks = []
        for config, row in rows.items():
            if api_key and registry.entry(config.model).sends_comments:
                runs.keep_key(study, row["key"], api_key)
            pks.append(run_rows.add(tx, job_pk=_add_job(tx, study, lane, held, ray), **row))
    return runs.get_many(study.workspace, pks)


def run_row(study: Study, plan: Plan, device: str) -> dict[str, Any]:
    return {
        "study_pk": study.pk,
        "key": secrets.token_hex(8),
        "config": plan.config.to_json(),
        "requested_device": device,
        "judged_on": plan.judged_on,
        "data_fingerprint": plan.data_fingerprint,
        "splits_fingerprint": plan.splits_fingerprint,
        "left_out": plan.left_out,
        "snapshot": plan.snapshot,
    }


def plan_of(run: Run) -> Plan:
    """The run's data and splits as they were when it was queued."""
    with run.study.db.read() as tx:
        snapshot = run_rows.snapshot(tx, run.pk)
    texts = dataset.load(run.study).texts.set_index("comment_id")[["text", "parent"]]
    return Plan.from_snapshot(run.config, snapshot, texts)


def cancel(run: Run) -> Run:
    """Stop the run, and return it as it is then. Its finished folds stay."""
    if run.job:
        jobs.cancel(run.study.workspace, run.job.pk)
    return runs.get(run.study.workspace, run.pk)


def retry(run: Run, *, held: bool = False, ray: str | None = None) -> Run:
    """Queue a stopped run again, from its first unfinished fold.

    It stays on its cluster, unless `ray` names another or is empty, for this machine.
    """
    if ray is None and run.job:
        ray = run.job.arguments.get("ray")
    if ray:
        cluster.check(ray)
    with run.study.db.locked(run.study.pk) as tx:
        unchanged = runs.require_stored(tx, run)["job_pk"] == (run.job.pk if run.job else None)
        if run.status not in ("failed", "cancelled") or not unchanged:
            raise ConflictError(f"Run {run.plain_name} has not failed or been cancelled.")
        run_rows.RUNS.change(tx, run.pk, job_pk=_add_job(tx, run.study, "training", held, ray))
    return runs.get(run.study.workspace, run.pk)


def deletion(run: Run) -> Deletion:
    """What deleting this run would take away."""
    with run.study.db.read() as tx:
        return _deletion(tx, run, run.job.pk if run.job else None)


def delete(run: Run, seen: Deletion | None = None) -> None:
    """Delete the run with its predictions and saved models, unless that is more than was `seen`."""
    if run.job:
        jobs.cancel(run.study.workspace, run.job.pk)
    with run.study.workspace.deleting(run.folder), run.study.db.locked(run.study.pk) as tx:
        now = _deletion(tx, run, runs.require_stored(tx, run)["job_pk"])
        require_unchanged(f"Run {run.plain_name}", seen, now)
        run_rows.RUNS.remove(tx, pk=run.pk)
    run.study.key_file(run.key).unlink(missing_ok=True)


def _deletion(tx: Transaction, run: Run, job_pk: int | None) -> Deletion:
    served = scoring_rows.PUBLICATION.first(tx, run_pk=run.pk)
    return Deletion(run.plain_name, job_pk, is_published=served is not None)


def _add_job(tx: Transaction, study: Study, lane: Lane, held: bool, ray: str | None) -> int:
    arguments, lane = ({"ray": ray}, "cluster") if ray else ({}, lane)
    return jobs.add(tx, JOB, arguments, lane=lane, study_pk=study.pk, held=held)
