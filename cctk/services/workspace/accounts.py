"""Researchers' accounts and sessions."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from cctk.errors import ConflictError, ForbiddenError, InputError, NotFoundError, ThrottledError
from cctk.services.workspace.names import one_line
from cctk.services.workspace.tokens import hash_token, new_token
from cctk.services.workspace.versions import require_unchanged
from cctk.services.workspace.workspace import Workspace
from cctk.store import account_rows
from cctk.store.account_rows import ATTEMPTS, RESEARCHERS, SESSIONS
from cctk.store.database import Row, Transaction

SESSION_SECONDS = 7 * 24 * 3600
MAX_NAME_LENGTH = 64
PASSWORD_LENGTHS = range(10, 257)

THROTTLE_SECONDS = 15 * 60
ATTEMPTS_BY_ADDRESS_AND_NAME = 5
ATTEMPTS_BY_ADDRESS = 20
ATTEMPTS_BY_NAME = 50  # Higher, so that one stranger cannot lock a researcher out.

_hasher = PasswordHasher()


@dataclass(frozen=True)
class Session:
    pk: int
    name: str
    created_at: float
    expires_at: float


def creation_times(workspace: Workspace) -> dict[str, float]:
    """By name. The time tells an account from a removed one that had its name, or its `pk`."""
    with workspace.db.read() as tx:
        return {row["name"]: row["created_at"] for row in account_rows.all_accounts(tx)}


def names(workspace: Workspace) -> list[str]:
    return list(creation_times(workspace))


def add(workspace: Workspace, name: str, password: str) -> None:
    refusal = f"A researcher's name is one line of 1 to {MAX_NAME_LENGTH} characters."
    name = one_line(_folded(name), MAX_NAME_LENGTH, refusal)
    password_hash = _hash_password(password)
    with workspace.db.write() as tx:
        if RESEARCHERS.first(tx, name=name):
            raise ConflictError(
                f'There is already a researcher named "{name}". Choose another name, or set a '
                "new password on the server (cctk account reset NAME)."
            )
        RESEARCHERS.add(tx, name=name, password_hash=password_hash)


def reset_password(workspace: Workspace, name: str, password: str) -> None:
    """Set a new password, end the researcher's sessions, and lift their throttle."""
    password_hash = _hash_password(password)
    with workspace.db.write() as tx:
        researcher = _researcher(tx, name)
        RESEARCHERS.change(tx, researcher["pk"], password_hash=password_hash)
        SESSIONS.remove(tx, researcher_pk=researcher["pk"])
        ATTEMPTS.remove(tx, name_hash=hash_token(researcher["name"]))


def remove(workspace: Workspace, name: str, *, seen: float | None = None) -> None:
    """`seen` is the creation time of the account that a page showed."""
    with workspace.db.write() as tx:
        researcher = _researcher(tx, name)
        require_unchanged(f"The account of {name}", seen, researcher["created_at"])
        if len(account_rows.all_accounts(tx)) == 1:
            raise ConflictError(
                "The last account cannot be removed: the workspace would open without sign-in. "
                "Add another first."
            )
        RESEARCHERS.remove(tx, pk=researcher["pk"])


def sign_in(workspace: Workspace, name: str, password: str, address: str) -> str:
    """A new session's token."""
    name = _folded(name)
    with workspace.db.write() as tx:
        _count_attempt(tx, hash_token(name), address)
        researcher = RESEARCHERS.first(tx, name=name) if name.isprintable() else None
    # An unknown name takes as long to refuse as a wrong password.
    password_hash = researcher["password_hash"] if researcher else _decoy_hash()
    if not _matches(password_hash, password) or researcher is None:
        raise ForbiddenError("That name and password do not match. Try again.")
    token = new_token()
    session = {"token_hash": hash_token(token), "expires_at": time.time() + SESSION_SECONDS}
    with workspace.db.write() as tx:
        ATTEMPTS.remove(tx, name_hash=hash_token(name))
        SESSIONS.add(tx, researcher_pk=researcher["pk"], **session)
    return token


def session_of(workspace: Workspace, token: str) -> Session | None:
    with workspace.db.read() as tx:
        rows = account_rows.live_sessions(tx, time.time(), hash_token(token))
    return Session(**rows[0]) if rows else None


def sessions(workspace: Workspace) -> list[Session]:
    with workspace.db.read() as tx:
        return [Session(**row) for row in account_rows.live_sessions(tx, time.time())]


def revoke(workspace: Workspace, session_pk: int) -> None:
    with workspace.db.write() as tx:
        SESSIONS.remove(tx, pk=session_pk)


def revoke_all(workspace: Workspace, name: str) -> None:
    with workspace.db.write() as tx:
        SESSIONS.remove(tx, researcher_pk=_researcher(tx, name)["pk"])


def _count_attempt(tx: Transaction, name_hash: str, address: str) -> None:
    """Counted before the password is checked, so that guesses in parallel gain nothing."""
    recent = account_rows.attempts_since(tx, time.time() - THROTTLE_SECONDS)
    same = [(row["name_hash"] == name_hash, row["address"] == address) for row in recent]
    if (
        same.count((True, True)) >= ATTEMPTS_BY_ADDRESS_AND_NAME
        or sum(by_address for _, by_address in same) >= ATTEMPTS_BY_ADDRESS
        or sum(by_name for by_name, _ in same) >= ATTEMPTS_BY_NAME
    ):
        raise ThrottledError(
            f"Too many failed attempts. Wait {THROTTLE_SECONDS // 60} minutes, or set a new "
            "password on the server (cctk account reset NAME)."
        )
    ATTEMPTS.add(tx, name_hash=name_hash, address=address)


def _researcher(tx: Transaction, name: str) -> Row:
    if researcher := RESEARCHERS.first(tx, name=_folded(name)):
        return researcher
    raise NotFoundError(
        f'There is no researcher named "{name}". Check the name (cctk account list).'
    )


def _folded(name: str) -> str:
    return name.strip().casefold()


def _hash_password(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise InputError(
            f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters. "
            "A few unrelated words make a good one."
        )
    return _hasher.hash(password)


def _matches(password_hash: str, password: str) -> bool:
    with suppress(VerifyMismatchError):
        return _hasher.verify(password_hash, password)
    return False


@cache
def _decoy_hash() -> str:
    return _hasher.hash(new_token())
