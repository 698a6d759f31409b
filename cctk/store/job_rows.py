"""Queries on jobs."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import or_, update

from cctk.store.database import Row, Transaction
from cctk.store.rows import Rows
from cctk.store.tables.jobs import jobs

JOBS = Rows(jobs)


def get(tx: Transaction, job_pks: Collection[int]) -> list[Row]:
    return JOBS.find(tx, jobs.c.pk.in_(job_pks))


def waiting(tx: Transaction, lane: str, stale_before: float) -> list[Row]:
    """The lane's queued jobs, oldest first, less those that a live command is holding."""
    free = or_(jobs.c.heartbeat_at.is_(None), jobs.c.heartbeat_at < stale_before)
    return JOBS.find(tx, free, status="queued", lane=lane)


def abandoned(tx: Transaction, stale_before: float) -> list[Row]:
    return JOBS.find(tx, jobs.c.heartbeat_at < stale_before, status="running")


def change_if(tx: Transaction, job_pk: int, expected: dict[str, Any], **columns: Any) -> bool:
    """Change the job only if it still has the expected values, and say whether it had."""
    query = update(jobs).filter_by(pk=job_pk, **expected).values(**columns)
    return tx.execute(query).rowcount == 1
