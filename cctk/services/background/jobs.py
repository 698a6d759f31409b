"""The queue of slow work. A job is a row, so it outlives the page or process that asked for it."""

import json
import secrets
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Literal

from cctk.errors import NotFoundError
from cctk.services.study import studies
from cctk.services.workspace.workspace import Workspace
from cctk.store import job_rows
from cctk.store.database import Row, Transaction
from cctk.store.job_rows import JOBS

Lane = Literal["training", "short", "cluster"]
SLOTS: dict[Lane, int] = {"training": 1, "short": 1, "cluster": 16}
"""How many jobs of each lane run at once. No lane waits for another.

The cluster's jobs only wait for other machines, so the runs of a whole grid go out together.
"""

Status = Literal["queued", "running", "done", "failed", "cancelled"]

STALE_SECONDS = 30.0
MAX_ATTEMPTS = 3


class ClaimLostError(Exception):
    """The job was cancelled, deleted or given to another worker, so its work must stop."""


@dataclass(frozen=True)
class Job:
    pk: int
    study_pk: int | None
    kind: str
    lane: Lane
    arguments: Mapping[str, Any]
    status: Status
    fraction: float
    stage: str
    result: Any
    error: str | None
    started_at: float | None
    finished_at: float | None

    @classmethod
    def from_row(cls, row: Row) -> "Job":
        return cls(**{field.name: row[field.name] for field in fields(cls)})

    @property
    def is_over(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def seconds_left(self) -> float | None:
        """By the pace so far, once there is enough of it to judge."""
        if self.status != "running" or self.started_at is None or self.fraction < 0.02:
            return None
        return (time.time() - self.started_at) * (1 - self.fraction) / self.fraction


class Claim:
    """The right to work on one job. Each write checks that it still holds."""

    def __init__(self, workspace: Workspace, job: Job, token: str) -> None:
        self.workspace = workspace
        self.pk, self.kind, self.arguments = job.pk, job.kind, job.arguments
        self._study_pk = job.study_pk
        self._held = {"status": "running", "claim_token": token}
        self._progress: dict[str, Any] = {}
        self._lost = False

    @property
    def study(self) -> studies.Study:
        if self._study_pk is None:
            raise NotFoundError("This job belongs to no study.")
        return studies.get_by_pk(self.workspace, self._study_pk)

    def report(self, fraction: float, stage: str) -> None:
        """Note the progress, which the next heartbeat stores. Cheap, so call it often."""
        self._progress = {"fraction": float(fraction), "stage": stage}
        if self._lost:
            raise ClaimLostError

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that commits only while the claim holds."""
        with self.workspace.db.write() as tx:
            self._change(tx, heartbeat_at=time.time(), **self._progress)
            yield tx

    def heartbeat(self) -> None:
        with self.workspace.db.write(one_statement=True) as tx:
            self._change(tx, heartbeat_at=time.time(), **self._progress)

    def finish(self, result: Any) -> None:
        self._end("done", fraction=1.0, stage="", result=result, finished_at=time.time())

    def fail(self, error: str) -> None:
        self._end("failed", error=error, finished_at=time.time())

    def release(self) -> None:
        """Put the job back in the queue, as when the server stops."""
        self._end("queued", heartbeat_at=None)

    def _end(self, status: Status, **columns: Any) -> None:
        with self.workspace.db.write() as tx:
            self._change(tx, status=status, claim_token=None, **columns)

    def _change(self, tx: Transaction, **columns: Any) -> None:
        if not JOBS.change(tx, self.pk, self._held, **columns):
            self._lost = True
            raise ClaimLostError


def add(
    tx: Transaction,
    kind: str,
    arguments: Mapping[str, Any],
    *,
    lane: Lane,
    study_pk: int | None = None,
    held: bool = False,
) -> int:
    """Queue a job of one of the kinds in `worker/kinds.py`.

    A `held` job is for the command that added it. Workers take it only if that command dies.
    """
    place = {"lane": lane, "study_pk": study_pk, "heartbeat_at": time.time() if held else None}
    return JOBS.add(tx, kind=kind, arguments=dict(arguments), **place)


def get_many(workspace: Workspace, job_pks: Collection[int]) -> dict[int, Job]:
    """The jobs that still exist. None is reported as running after its worker has died."""
    _recover(workspace)
    with workspace.db.read() as tx:
        return {row["pk"]: Job.from_row(row) for row in JOBS.among(tx, job_pks)}


def get(workspace: Workspace, job_pk: int) -> Job:
    if job := get_many(workspace, [job_pk]).get(job_pk):
        return job
    raise NotFoundError("This job no longer exists: its study has been deleted.")


def latest(workspace: Workspace, kind: str, study_pk: int | None, **arguments: Any) -> Job | None:
    """The newest job of this kind that has these among its arguments.

    A page finds its job by the inputs that it shows, so a result goes when one of them changes.
    """
    _recover(workspace)
    wanted = json.loads(json.dumps(arguments))  # As stored: tuples are lists.
    with workspace.db.read() as tx:
        for row in reversed(JOBS.find(tx, kind=kind, study_pk=study_pk)):
            if all(row["arguments"].get(name) == value for name, value in wanted.items()):
                return Job.from_row(row)
    return None


def claim(workspace: Workspace, job_pk: int) -> Claim | None:
    """Claim this job, unless it is not queued."""
    token, now = secrets.token_hex(16), time.time()
    running = {"status": "running", "claim_token": token, "heartbeat_at": now, "started_at": now}
    with workspace.db.write() as tx:
        if not JOBS.change(tx, job_pk, {"status": "queued"}, **running):
            return None
        return Claim(workspace, Job.from_row(JOBS.among(tx, [job_pk])[0]), token)


def claim_next(workspace: Workspace, lane: Lane) -> Claim | None:
    _recover(workspace)
    with workspace.db.read() as tx:
        waiting = job_rows.waiting(tx, lane, time.time() - STALE_SECONDS)
    return next(filter(None, (claim(workspace, row["pk"]) for row in waiting)), None)


def hold(workspace: Workspace, job_pks: Collection[int]) -> None:
    """Keep workers off these queued jobs for a while longer."""
    with workspace.db.write() as tx:
        for job_pk in job_pks:
            JOBS.change(tx, job_pk, {"status": "queued"}, heartbeat_at=time.time())


def cancel(workspace: Workspace, job_pk: int) -> None:
    """Stop a job. One that is already over stays as it is."""
    ended = {"status": "cancelled", "claim_token": None, "finished_at": time.time()}
    with workspace.db.write() as tx:
        for status in ("queued", "running"):
            JOBS.change(tx, job_pk, {"status": status}, **ended)


def _recover(workspace: Workspace) -> None:
    """Queue again the jobs whose worker has died, unless they keep killing it."""
    with workspace.db.read() as tx:
        abandoned = job_rows.abandoned(tx, time.time() - STALE_SECONDS)
    for row in abandoned:
        outcome: dict[str, Any] = {"status": "queued", "stage": "Interrupted; waiting to resume"}
        if (attempts := row["attempts"] + 1) >= MAX_ATTEMPTS:
            outcome = {
                "status": "failed",
                "finished_at": time.time(),
                "error": f"The worker died {MAX_ATTEMPTS} times on this job, most likely for lack "
                "of memory. Close other programs or choose something smaller, then try again.",
            }
        unchanged = {"status": "running", "heartbeat_at": row["heartbeat_at"]}
        with workspace.db.write() as tx:
            JOBS.change(tx, row["pk"], unchanged, claim_token=None, attempts=attempts, **outcome)
