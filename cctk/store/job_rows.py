"""Queries on jobs."""

from sqlalchemy import or_

from cctk.store.database import Row, Transaction
from cctk.store.rows import Rows
from cctk.store.tables.jobs import jobs

JOBS = Rows(jobs)


def waiting(tx: Transaction, lane: str, stale_before: float) -> list[Row]:
    """The lane's queued jobs, oldest first, less those that a live command is holding."""
    free = or_(jobs.c.heartbeat_at.is_(None), jobs.c.heartbeat_at < stale_before)
    return JOBS.find(tx, free, status="queued", lane=lane)


def abandoned(tx: Transaction, stale_before: float) -> list[Row]:
    return JOBS.find(tx, jobs.c.heartbeat_at < stale_before, status="running")
