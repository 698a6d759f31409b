import time

import pytest
from sqlalchemy import select

from cctk.errors import ConflictError, ForbiddenError, InputError, NotFoundError, ThrottledError
from cctk.services.workspace import accounts
from cctk.store.tables.accounts import researchers, sessions, sign_in_attempts

PASSWORD = "tea kettle orbit"


@pytest.fixture
def account(workspace):
    accounts.add(workspace, "Researcher", PASSWORD)


def sign_in(workspace, password=PASSWORD, name="researcher", address="127.0.0.2"):
    return accounts.sign_in(workspace, name, password, address)


def fail(workspace, times, **attempt):
    for _ in range(times):
        with pytest.raises(ForbiddenError, match="do not match"):
            sign_in(workspace, "wrong password", **attempt)


def test_no_secret_is_stored(workspace, account):
    token = sign_in(workspace, name=" RESEARCHER ")
    fail(workspace, 1, name=PASSWORD)
    with workspace.db.read() as tx:
        stored = str(
            [tx.execute(select(t)).all() for t in (researchers, sessions, sign_in_attempts)]
        )
    assert accounts.session_of(workspace, token).name == "researcher"
    assert "$argon2id$" in stored
    assert PASSWORD not in stored
    assert token not in stored


def test_a_session_expires(workspace, account, monkeypatch):
    token, later = sign_in(workspace), time.time() + accounts.SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert accounts.session_of(workspace, token) is None


def test_revoking_one_session_leaves_the_other(workspace, account):
    first, second = sign_in(workspace), sign_in(workspace)
    accounts.revoke(workspace, accounts.session_of(workspace, first).pk)
    assert accounts.session_of(workspace, first) is None
    assert accounts.session_of(workspace, second)


def test_guessing_is_throttled_without_locking_out_other_addresses(workspace, account, monkeypatch):
    fail(workspace, accounts.ATTEMPTS_BY_ADDRESS_AND_NAME)
    with pytest.raises(ThrottledError):
        sign_in(workspace)
    with monkeypatch.context() as patch:
        patch.setattr(accounts, "THROTTLE_SECONDS", 0)
        fail(workspace, 1)
    fail(workspace, accounts.ATTEMPTS_BY_ADDRESS_AND_NAME - 1)
    assert sign_in(workspace, address="127.0.0.3")


@pytest.mark.parametrize(("limit", "varied"), [("BY_ADDRESS", "name"), ("BY_NAME", "address")])
def test_guessing_is_throttled_across_names_and_addresses(
    workspace, account, monkeypatch, limit, varied
):
    monkeypatch.setattr(accounts, f"ATTEMPTS_{limit}", 2)
    fail(workspace, 1, **{varied: "one"})
    fail(workspace, 1, **{varied: "two"})
    with pytest.raises(ThrottledError):
        sign_in(workspace)


def test_a_reset_ends_sessions_and_the_old_password(workspace, account, cli):
    token = sign_in(workspace)
    assert cli("account", "reset", "researcher", stdin="a brand new one\n").status == 0
    assert accounts.session_of(workspace, token) is None
    with pytest.raises(ForbiddenError):
        sign_in(workspace)
    assert sign_in(workspace, "a brand new one")


def test_mistakes_are_named(workspace, account):
    with pytest.raises(InputError, match="10 to 256 characters"):
        accounts.add(workspace, "second", "short")
    with pytest.raises(ConflictError, match="already a researcher"):
        accounts.add(workspace, "researcher", PASSWORD)
    with pytest.raises(NotFoundError, match="no researcher"):
        accounts.revoke_all(workspace, "nobody")
    with pytest.raises(ConflictError, match="last account"):
        accounts.remove(workspace, "researcher")
    assert accounts.names(workspace) == ["researcher"]
