"""Queries on researchers and their sessions."""

from sqlalchemy import delete, insert, select, update

from cctk.store.database import Row, Transaction
from cctk.store.tables.accounts import researchers, sessions, sign_in_attempts


def all_accounts(tx: Transaction) -> list[Row]:
    query = select(researchers.c.name, researchers.c.created_at).order_by(researchers.c.name)
    return list(tx.execute(query).mappings())


def named(tx: Transaction, name: str) -> Row | None:
    return tx.execute(select(researchers).where(researchers.c.name == name)).mappings().first()


def add(tx: Transaction, name: str, password_hash: str) -> None:
    tx.execute(insert(researchers).values(name=name, password_hash=password_hash))


def set_password(tx: Transaction, researcher_pk: int, password_hash: str) -> None:
    researcher = researchers.c.pk == researcher_pk
    tx.execute(update(researchers).where(researcher).values(password_hash=password_hash))


def remove(tx: Transaction, researcher_pk: int) -> None:
    tx.execute(delete(researchers).where(researchers.c.pk == researcher_pk))


def add_session(tx: Transaction, researcher_pk: int, token_hash: str, expires_at: float) -> None:
    tx.execute(
        insert(sessions).values(
            researcher_pk=researcher_pk, token_hash=token_hash, expires_at=expires_at
        )
    )


def live_sessions(tx: Transaction, now: float, token_hash: str | None = None) -> list[Row]:
    query = select(sessions.c.pk, researchers.c.name, sessions.c.created_at, sessions.c.expires_at)
    query = query.join(researchers).where(sessions.c.expires_at > now).order_by(sessions.c.pk)
    if token_hash is not None:
        query = query.where(sessions.c.token_hash == token_hash)
    return list(tx.execute(query).mappings())


def remove_session(tx: Transaction, session_pk: int) -> None:
    tx.execute(delete(sessions).where(sessions.c.pk == session_pk))


def remove_sessions_of(tx: Transaction, researcher_pk: int) -> None:
    tx.execute(delete(sessions).where(sessions.c.researcher_pk == researcher_pk))


def remove_all_sessions(tx: Transaction) -> None:
    tx.execute(delete(sessions))


def attempts_since(tx: Transaction, since: float) -> list[Row]:
    """The recent attempts. Older ones are deleted."""
    tx.execute(delete(sign_in_attempts).where(sign_in_attempts.c.created_at < since))
    return list(tx.execute(select(sign_in_attempts)).mappings())


def add_attempt(tx: Transaction, name_hash: str, address: str) -> None:
    tx.execute(insert(sign_in_attempts).values(name_hash=name_hash, address=address))


def forget_attempts(tx: Transaction, name_hash: str) -> None:
    tx.execute(delete(sign_in_attempts).where(sign_in_attempts.c.name_hash == name_hash))
