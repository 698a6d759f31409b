"""Queries on researchers and their sessions."""

from sqlalchemy import delete, select

from cctk.store.database import Row, Transaction
from cctk.store.rows import Rows
from cctk.store.tables.accounts import researchers, sessions, sign_in_attempts

RESEARCHERS = Rows(researchers)
SESSIONS = Rows(sessions)
ATTEMPTS = Rows(sign_in_attempts)


def all_accounts(tx: Transaction) -> list[Row]:
    query = select(researchers.c.name, researchers.c.created_at).order_by(researchers.c.name)
    return list(tx.execute(query).mappings())


def live_sessions(tx: Transaction, now: float, token_hash: str | None = None) -> list[Row]:
    query = select(sessions.c.pk, researchers.c.name, sessions.c.created_at, sessions.c.expires_at)
    query = query.join(researchers).where(sessions.c.expires_at > now).order_by(sessions.c.pk)
    if token_hash is not None:
        query = query.where(sessions.c.token_hash == token_hash)
    return list(tx.execute(query).mappings())


def attempts_since(tx: Transaction, since: float) -> list[Row]:
    """The recent attempts. Older ones are deleted."""
    tx.execute(delete(sign_in_attempts).where(sign_in_attempts.c.created_at < since))
    return ATTEMPTS.find(tx)
