"""Queries on invite links."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, exists, insert, select, update

from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import invites
from cctk.store.tables.ratings import annotators
from cctk.store.tables.studies import studies

_WITH_TOKEN = (
    select(invites, studies.c.settings)
    .join(studies)
    .where(invites.c.token_hash == bindparam("token"))
)


def add(tx: Transaction, token_hashes: Sequence[str], **columns: Any) -> list[int]:
    rows = [{"token_hash": token_hash, **columns} for token_hash in token_hashes]
    added = insert(invites).returning(invites.c.pk, sort_by_parameter_order=True)
    return list(tx.scalars(added, rows))


def with_token(tx: Transaction, token_hash: str) -> Row | None:
    """With its study's `settings`."""
    return tx.execute(_WITH_TOKEN, {"token": token_hash}).mappings().first()


def has_personal(tx: Transaction, annotator_pk: int) -> bool:
    return bool(tx.scalar(select(exists().where(invites.c.annotator_pk == annotator_pk))))


def of_study(tx: Transaction, study_pk: int) -> list[Row]:
    """Each with the name of its `annotator`, once it has one."""
    query = select(invites, annotators.c.name.label("annotator")).outerjoin(annotators)
    query = query.where(invites.c.study_pk == study_pk).order_by(invites.c.pk)
    return list(tx.execute(query).mappings())


def change(tx: Transaction, invite_pk: int, **columns: Any) -> None:
    tx.execute(update(invites).where(invites.c.pk == invite_pk).values(**columns))


def revoke_open(tx: Transaction, study_pk: int) -> None:
    is_the_open_link = (invites.c.study_pk == study_pk) & invites.c.is_open
    tx.execute(update(invites).where(is_the_open_link).values(revoked=True))
