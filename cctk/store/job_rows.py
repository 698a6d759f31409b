"""Queries on jobs."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, and_, insert, or_, select, update

from cctk.store.database import Row, Transaction
from cctk.store.tables.jobs import jobs


def add(tx: Transaction, **columns: Any) -> int:
    return tx.execute(insert(jobs).values(**columns).returning(jobs.c.pk)).scalar_one()


def get(tx: Transaction, job_pks: Collection[int]) -> list[Row]:
    return _rows(tx, jobs.c.pk.in_(job_pks))


def of_kind(tx: Transaction, kind: str, study_pk: int | None) -> list[Row]:
    return _rows(tx, and_(jobs.c.kind == kind, jobs.c.study_pk == study_pk))


def waiting(tx: Transaction, lane: str, stale_before: float) -> list[Row]:
    """The lane's queued jobs, oldest first, less those that a live command is holding."""
    free = or_(jobs.c.heartbeat_at.is_(None), jobs.c.heartbeat_at < stale_before)
    return _rows(tx, and_(jobs.c.status == "queued", jobs.c.lane == lane, free))


def abandoned(tx: Transaction, stale_before: float) -> list[Row]:
    return _rows(tx, and_(jobs.c.status == "running", jobs.c.heartbeat_at < stale_before))


def change_if(tx: Transaction, job_pk: int, expected: dict[str, Any], **columns: Any) -> bool:
    """Change the job only if it still has the expected values, and say whether it had."""
    unchanged = [jobs.c[name] == value for name, value in expected.items()]
    query = update(jobs).where(jobs.c.pk == job_pk, *unchanged).values(**columns)
    return tx.execute(query).rowcount == 1


def _rows(tx: Transaction, condition: ColumnElement[bool]) -> list[Row]:
    return list(tx.execute(select(jobs).where(condition).order_by(jobs.c.pk)).mappings())
