"""Queries on audits, the published run and API keys."""

from typing import Any

from sqlalchemy import bindparam, delete, insert, select, true

from cctk.store.database import Row, Transaction
from cctk.store.tables.runs import runs
from cctk.store.tables.scoring import api_keys, audits, publications

# Built once, since every request to the API runs it.
_GRANT = (
    select(api_keys.c.token_hash, api_keys.c.per_minute, publications, runs.c.key.label("run_key"))
    .select_from(api_keys.outerjoin(publications.join(runs), true()))
    .where(api_keys.c.token_hash == bindparam("token_hash"))
)


def add_audit(tx: Transaction, **columns: Any) -> None:
    tx.execute(insert(audits).values(**columns))


def remove_audit(tx: Transaction, run_pk: int, fold: int, suite: str) -> None:
    tx.execute(delete(audits).filter_by(run_pk=run_pk, fold=fold, suite=suite))


def audits_of(tx: Transaction, run_pk: int, fold: int) -> list[Row]:
    return list(tx.execute(select(audits).filter_by(run_pk=run_pk, fold=fold)).mappings())


def publish(tx: Transaction, **columns: Any) -> None:
    unpublish(tx)
    tx.execute(insert(publications).values(slot=1, **columns))


def unpublish(tx: Transaction) -> None:
    tx.execute(delete(publications))


def publication(tx: Transaction) -> Row | None:
    return tx.execute(select(publications)).mappings().first()


def add_key(tx: Transaction, **columns: Any) -> None:
    tx.execute(insert(api_keys).values(**columns))


def remove_key(tx: Transaction, name: str) -> None:
    tx.execute(delete(api_keys).where(api_keys.c.name == name))


def keys(tx: Transaction) -> list[Row]:
    query = select(api_keys.c.name, api_keys.c.per_minute, api_keys.c.created_at)
    return list(tx.execute(query.order_by(api_keys.c.pk)).mappings())


def grant(tx: Transaction, token_hash: str) -> Row | None:
    """The key with this hash, and the publication's columns, which are null without one."""
    return tx.execute(_GRANT, {"token_hash": token_hash}).mappings().first()
