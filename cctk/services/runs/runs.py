"""Reading runs: their state, their stored predictions and their saved models."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from cctk.errors import ConflictError, NotFoundError
from cctk.models import registry
from cctk.models.config import Combination, Lesson, Member, RunConfig
from cctk.schemes.scheme import Arm
from cctk.services.background import jobs
from cctk.services.background.jobs import Job, Status
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace.workspace import Workspace
from cctk.store import run_rows
from cctk.store.database import Row, Transaction
from cctk.training.folds import Fold
from cctk.training.options import describe, describe_member, describe_plainly

KEY_VARIABLE = "CCTK_PERSPECTIVE_KEY"

_MAX_PK = 2**31 - 1


@dataclass(frozen=True)
class Run:
    """A run as it was when read. Users know it by its `pk`."""

    study: Study
    config: RunConfig
    folds: tuple[Fold, ...]
    job: Job | None
    pk: int
    key: str
    requested_device: str
    judged_on: Arm
    """The arm whose labels validation and test use."""
    data_fingerprint: str
    splits_fingerprint: str
    left_out: int
    """Comments that probability training leaves out for an unsure rating."""
    curves: Sequence[Mapping[str, Any]]
    """`fold, epoch, train_loss, validation_loss, validation` for each epoch so far."""
    created_at: float
    finished_at: float | None

    @property
    def status(self) -> Status:
        if self.finished_at is not None:
            return "done"
        return self.job.status if self.job else "cancelled"

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def error(self) -> str | None:
        return self.job.error if self.job else None

    @property
    def device(self) -> str:
        return self.folds[-1].device if self.folds else self.requested_device

    @property
    def seconds(self) -> float:
        return sum(fold.seconds for fold in self.folds)

    @property
    def trained(self) -> bool:
        """False where labels play no part in the predictions, so that its arm means nothing."""
        entry = registry.find(self.config.model)
        return entry is not None and entry.trained

    @property
    def is_imported(self) -> bool:
        """Whether its predictions were made elsewhere, so that its options do not fix them."""
        entry = registry.find(self.config.model)
        return entry is None or entry.is_column

    @property
    def scores_text(self) -> bool:
        """Whether its saved model can score a new comment on this machine."""
        return bool(self.folds) and not why_no_text(self.config)

    @property
    def members(self) -> tuple[Member, ...]:
        """Empty unless it is a combination."""
        return self.config.members if isinstance(self.config, Combination) else ()

    @property
    def configs(self) -> list[RunConfig]:
        """Its own, and then its members'."""
        return [self.config, *(each.config for each in self.members)]

    @property
    def lessons(self) -> list[Lesson]:
        """What else it learned from, by itself or through its members."""
        return list(dict.fromkeys(lesson for config in self.configs for lesson in config.lessons))

    @property
    def name(self) -> str:
        """Such as `#7 bert @C`, with whatever sets it apart from the defaults."""
        return f"#{self.pk} {describe(self.config)}"

    @property
    def plain_name(self) -> str:
        """The same for a sentence, such as `#7 bert (trained on labels given with context)`."""
        return f"#{self.pk} {describe_plainly(self.config)}"

    @property
    def folder(self) -> Path:
        """Where its saved models are, one folder a fold."""
        return self.study.folder("models") / self.key

    def comparable_with(self, other: "Run") -> bool:
        mine = (self.data_fingerprint, self.splits_fingerprint)
        return mine == (other.data_fingerprint, other.splits_fingerprint)


def why_no_text(config: RunConfig, subject: str = "it") -> str:
    """Why such a run cannot score a new comment on this machine. Empty if it can."""
    if isinstance(config, Combination):
        members = [each.config for each in config.members]
        causes = [why_no_text(each, f"its member {describe_member(each)}") for each in members]
        if len({each.thread for each in members if registry.reads_parent(each)}) > 1:
            causes.append("some of its members read the parent, and others the whole thread")
        return "; ".join(filter(None, causes))
    entry = registry.find(config.model)
    if entry is None or entry.is_column:
        return f"{subject} has only predictions that were imported"
    return f"{subject} sends comments to a server" if entry.sends_comments else ""


def all_runs(study: Study) -> list[Run]:
    """Every run in any state, oldest first."""
    with study.db.read() as tx:
        rows = run_rows.RUNS.find(tx, study_pk=study.pk)
    return _assemble(study.workspace, rows)


def classifiers(study: Study) -> list[Run]:
    """The runs that predict toxicity, as against the shift."""
    return [run for run in all_runs(study) if run.config.goal.is_toxicity]


def get_many(workspace: Workspace, run_pks: Collection[int]) -> list[Run]:
    with workspace.db.read() as tx:
        rows = run_rows.RUNS.among(tx, [pk for pk in run_pks if 0 < pk <= _MAX_PK])
    return _assemble(workspace, rows)


def get(workspace: Workspace, run_pk: int) -> Run:
    if found := get_many(workspace, [run_pk]):
        return found[0]
    raise NotFoundError(f"There is no run {run_pk}. Choose one of a study's (cctk results STUDY).")


def of_job(workspace: Workspace, job_pk: int) -> Run:
    with workspace.db.read() as tx:
        rows = run_rows.RUNS.find(tx, job_pk=job_pk)
    if not rows:
        raise NotFoundError("This run has been deleted.")
    return _assemble(workspace, rows)[0]


def require_stored(tx: Transaction, run: Run) -> Row:
    """The run's row, for a write that must not outlive the run."""
    if row := run_rows.RUNS.first(tx, pk=run.pk, key=run.key):
        return row
    raise NotFoundError(f"Run {run.plain_name} has been deleted, so nothing was done.")


def predictions(run: Run) -> pd.DataFrame:
    """The finished folds' predictions, with all else as it was when the run was queued.

    `fold`, `part` (validation or test), `comment_id`, `label`, `switch` (up, down or empty),
    `compared` (labelled in both arms, so that an empty `switch` means not switched), `shift`
    (NaN unless rated in both arms), `prediction`, and `level` and `predicted_level` (NaN where
    there is none).
    """
    with run.study.db.read() as tx:
        return run_rows.predictions(tx, run.pk)


def keep_key(study: Study, run_key: str, key: str) -> None:
    """Keep a server's key for a run's job, which deletes it when it is done."""
    file = study.key_file(run_key)
    file.touch(mode=0o600)
    file.write_text(key, encoding="utf-8")


def api_key(run: Run) -> str:
    file = run.study.key_file(run.key)
    return file.read_text("utf-8") if file.exists() else os.environ.get(KEY_VARIABLE, "")


def fold_folder(run: Run, fold: int) -> Path:
    return run.folder / f"fold-{fold}"


def saved_model(run: Run, fold: int) -> Path:
    """The folder to give to `cctk.models.saved.load_model`."""
    if not run.scores_text:
        cause = why_no_text(run.config) or "it has not finished a fold"
        raise ConflictError(
            f"Run {run.plain_name} has no saved model that can score new comments: {cause}. "
            "Choose a trained run."
        )
    if not any(done.fold == fold for done in run.folds):
        raise NotFoundError(f"Run {run.plain_name} has not finished a fold {fold}.")
    if not (folder := fold_folder(run, fold)).is_dir():
        raise NotFoundError(
            f"The model of run {run.plain_name} is not in this workspace. Train it again."
        )
    return folder


def _assemble(workspace: Workspace, rows: list[Row]) -> list[Run]:
    # Jobs first and rows again after them, so that a finished job never has an unfinished run.
    of_pk = jobs.get_many(workspace, [row["job_pk"] for row in rows if row["job_pk"]])
    pks = [row["pk"] for row in rows]
    finished = defaultdict(list)
    with workspace.db.read() as tx:
        rows = run_rows.RUNS.among(tx, pks)
        for row in run_rows.FOLDS.among(tx, pks):
            finished[row["run_pk"]].append(Fold(**_columns(Fold, row)))
    owners = {pk: studies.get_by_pk(workspace, pk) for pk in {row["study_pk"] for row in rows}}
    return [
        Run(
            **_columns(Run, {**row, "config": RunConfig.from_json(row["config"])}),
            study=owners[row["study_pk"]],
            folds=tuple(finished[row["pk"]]),
            job=of_pk.get(row["job_pk"]),
        )
        for row in rows
    ]


def _columns(kind: type[Fold | Run], row: Row) -> dict[str, Any]:
    return {field.name: row[field.name] for field in fields(kind) if field.name in row}
