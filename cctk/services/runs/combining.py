"""Several comparable runs as one more, weighted in each fold on its validation comments.

The new run keeps its own copy of all that it needs, so its members can be deleted.
"""

import secrets
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.models import registry
from cctk.models.base import Runtime
from cctk.models.combined import Combined, member_folder
from cctk.models.config import Combination, Member
from cctk.models.saved import save_model
from cctk.services.runs import comparable, runs
from cctk.services.runs.runs import Run
from cctk.stats import pooling
from cctk.stats.pooling import Pool
from cctk.store import run_rows
from cctk.store.database import Transaction
from cctk.training.folds import Fold
from cctk.training.plans import without_lessons
from cctk.training.splits import VALIDATION

_PLACE = ["fold", "part", "comment_id"]


def candidates(among: Iterable[Run]) -> list[Run]:
    """Those that could be combined with another of these."""
    able = [run for run in among if not _unfit(run)]
    return [run for run in able if sum(map(run.comparable_with, able)) > 1]


def made_of(members: Sequence[Run], among: Iterable[Run]) -> Run | None:
    """The combination of just these members, if there is one."""
    keys = {run.key for run in members}
    return next((run for run in among if keys and {m.key for m in run.members} == keys), None)


def combine(members: Sequence[Run]) -> Run:
    """A finished run `combined`, or `ca-combined` if a member reads the parent."""
    members = sorted(members, key=lambda run: run.pk)
    _check(members)
    first, study = members[0], members[0].study
    pools, tables = _fit(members)
    config, key = _config(members, pools), secrets.token_hex(8)
    with study.workspace.scratch() as scratch:
        has_models = not runs.why_no_text(config)
        if has_models:
            for fold, pool in pools.items():
                _save(members, config, fold, pool, scratch / key)
        with study.db.locked(study.pk) as tx:
            for member in members:
                runs.require_stored(tx, member)
            _require_new(tx, members)
            run_pk = run_rows.add(
                tx,
                without_lessons(run_rows.snapshot(tx, first.pk)),
                study_pk=study.pk,
                key=key,
                config=config.to_json(),
                requested_device="auto",
                judged_on=first.judged_on,
                data_fingerprint=first.data_fingerprint,
                splits_fingerprint=first.splits_fingerprint,
                left_out=0,
                finished_at=time.time(),
            )
            for fold, table in tables.items():
                run_rows.add_fold(tx, table, run_pk=run_pk, **vars(_fold(members, fold, table)))
            if has_models:
                (scratch / key).rename(study.folder("models") / key)
    return runs.get(study.workspace, run_pk)


def _unfit(run: Run) -> str:
    """Why the run can be in no combination, if so."""
    if run.members:
        return "is a combination itself. Combine its members with the others"
    if run.config.goal.has_levels or not run.config.goal.is_toxicity:
        return (
            f"predicts the {run.config.goal.truth}, and only probabilities of being toxic are "
            "combined. Choose runs with the target binary or probability"
        )
    return "" if run.status == "done" else "has not finished. Finish it, or leave it out"


def _check(members: Sequence[Run]) -> None:
    if len(members) < 2 or len({run.pk for run in members}) < len(members):
        raise InputError("Choose two or more runs to combine, each of them once.")
    first, originals = members[0], {run.pk for run in comparable.without_repeats(members)}
    for run in members:
        if cause := _unfit(run):
            raise ConflictError(f"Run {run.plain_name} {cause}.")
        if run.study.pk != first.study.pk:
            raise ConflictError(
                f'{first.plain_name} is of the study "{first.study.name}", and {run.plain_name} '
                f'of "{run.study.name}". Choose runs of one study.'
            )
        comparable.require_comparable(first, run)
    if repeated := [run for run in members if run.pk not in originals]:
        raise ConflictError(
            f"Run {repeated[0].plain_name} has the same options as a later one of these, so one "
            "model would count twice. Leave it out."
        )


def _require_new(tx: Transaction, members: Sequence[Run]) -> None:
    """A second would be the same run, and as the newer would hide the first one's probe."""
    keys = {run.key for run in members}
    for row in run_rows.RUNS.find(tx, study_pk=members[0].study.pk):
        if {each["key"] for each in row["config"].get("members", ())} == keys:
            raise ConflictError(
                f"These runs are already combined as run {row['pk']}. Use that, or delete it first."
            )


def _fit(members: Sequence[Run]) -> tuple[dict[int, Pool], dict[int, pd.DataFrame]]:
    """Each fold's pool, and its table of predictions."""
    stored = [runs.predictions(run).set_index(_PLACE) for run in members]
    with members[0].study.db.read() as tx:
        for member in members:  # One that was deleted meanwhile gave no predictions.
            runs.require_stored(tx, member)
    given = np.column_stack([each["prediction"].loc[stored[0].index] for each in stored])
    rows, pools, tables = stored[0].reset_index(), {}, {}
    for done in members[0].folds:
        inside = (rows["fold"] == done.fold).to_numpy()
        tuning = inside & (rows["part"] == VALIDATION).to_numpy()
        pool = pools[done.fold] = pooling.fit(given[tuning], rows["label"].to_numpy(float)[tuning])
        tables[done.fold] = rows[inside].assign(prediction=pool.predict(given[inside]))
    return pools, tables


def _config(members: Sequence[Run], pools: Mapping[int, Pool]) -> Combination:
    first = members[0].config
    shares = zip(*(pool.shares for pool in pools.values()), strict=True)
    return Combination(
        "ca-combined" if any(registry.reads_parent(run.config) for run in members) else "combined",
        members[0].judged_on,
        folds=first.folds,
        seed=first.seed,
        keep_together=first.keep_together,
        thread=any(run.config.thread for run in members),
        members=tuple(
            Member(run.key, run.config, each) for run, each in zip(members, shares, strict=True)
        ),
    )


def _save(members: Sequence[Run], config: Combination, fold: int, pool: Pool, to: Path) -> None:
    folder = to / runs.fold_folder(members[0], fold).name
    model = Combined(replace(config, seed=config.seed + fold), Runtime())
    model.pool = pool
    save_model(model, folder)
    for place, member in enumerate(members):
        try:
            shutil.copytree(runs.saved_model(member, fold), member_folder(folder, place))
        except (OSError, NotFoundError):
            with member.study.db.read() as tx:  # If it was deleted meanwhile, say that.
                runs.require_stored(tx, member)
            raise


def _fold(members: Sequence[Run], fold: int, table: pd.DataFrame) -> Fold:
    """With the hardware and libraries that made its members' predictions."""
    theirs = [done for run in members for done in run.folds if done.fold == fold]
    hardware = ", ".join(dict.fromkeys(done.hardware for done in theirs))
    versions = {name: version for done in theirs for name, version in done.versions.items()}
    return Fold(fold, int((table["part"] == VALIDATION).sum()), 0.0, "cpu", hardware, versions)
