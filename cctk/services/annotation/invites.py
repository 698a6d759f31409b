"""Invite links. Only a link's hash is stored, so it can be read once, when it is made."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.scheme import Arm
from cctk.services.annotation import setup
from cctk.services.studies import Study
from cctk.services.tokens import hash_token, new_token
from cctk.store.annotation import annotators, leases
from cctk.store.annotation import invites as store
from cctk.store.database import Row, Transaction

MAX_COUNT = 1000


@dataclass(frozen=True)
class Invite:
    id: int
    path: str
    arm: Arm | None
    """None where the arm is drawn when someone joins."""


def personal(study: Study, count: int = 1, arm: Arm | None = None) -> list[Invite]:
    """Links for one person each."""
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"Make 1 to {MAX_COUNT:,} links at a time, not {count:,}.")
    if arm and arm not in setup.of(study).arms:
        raise ConflictError(f"This study does not use the arm {arm}. Add it in the set-up first.")
    return _make(study, count, arm, is_open=False)


def open_link(study: Study) -> Invite:
    """The link for anyone. It replaces the one before."""
    return _make(study, 1, None, is_open=True)[0]


def way_back(tx: Transaction, annotator: Row) -> str:
    """The path of a new personal link for someone who has joined already."""
    token, owners = (
        new_token(),
        {"study_pk": annotator["study_pk"], "annotator_pk": annotator["pk"]},
    )
    store.add(tx, [hash_token(token)], **owners, is_open=False)
    return _path(token)


def table(study: Study) -> pd.DataFrame:
    """`id, kind, arm, status, annotator, made` of every link."""
    with study.db.read() as tx:
        rows = [
            (
                row["pk"],
                "open" if row["is_open"] else "personal",
                row["arm"] or "either",
                _status(row["revoked"], row["is_open"] or row["annotator"]),
                row["annotator"],
                pd.Timestamp(row["created_at"], unit="s").strftime("%Y-%m-%d %H:%M UTC"),
            )
            for row in store.of_study(tx, study.pk)
        ]
    return pd.DataFrame(rows, columns=["id", "kind", "arm", "status", "annotator", "made"])


def revoke(study: Study, ids: Collection[int]) -> None:
    """A personal link's annotator is signed out too. Whoever came by the open link goes on."""
    with study.db.locked(study.pk) as tx:
        owners = {row["pk"]: row["annotator_pk"] for row in store.of_study(tx, study.pk)}
        for invite_id in ids:
            if invite_id not in owners:
                raise NotFoundError(f"This study has no link {invite_id}. Nothing was revoked.")
            store.change(tx, invite_id, revoked=True)
            if annotator_pk := owners[invite_id]:
                annotators.sign_out(tx, annotator_pk)
                leases.give_back(tx, annotator_pk)


def _make(study: Study, count: int, arm: Arm | None, *, is_open: bool) -> list[Invite]:
    tokens = [new_token() for _ in range(count)]
    with study.db.locked(study.pk) as tx:
        if is_open:
            store.revoke_open(tx, study.pk)
        hashes = [hash_token(token) for token in tokens]
        ids = store.add(tx, hashes, study_pk=study.pk, arm=arm, is_open=is_open)
    return [Invite(pk, _path(token), arm) for pk, token in zip(ids, tokens, strict=True)]


def _path(token: str) -> str:
    return f"/join/{token}"


def _status(revoked: bool, in_use: object) -> str:
    return "revoked" if revoked else "in use" if in_use else "unused"
