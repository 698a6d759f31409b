"""Invite links. Only a link's hash is stored, so it can be read once, when it is made."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.schemes.scheme import Arm
from cctk.services.study import setup, studies, withheld
from cctk.services.study.studies import Study
from cctk.services.workspace.tokens import hash_token, new_token
from cctk.services.workspace.versions import require_unchanged
from cctk.store.annotation import annotator_rows, invite_rows, leases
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
    withheld.require_texts(study, "Rating")
    with study.db.locked(study.pk) as tx:
        if arm and arm not in setup.of(studies.as_stored(tx, study)).arms:
            raise ConflictError(
                f"This study does not use the arm {arm}. Add it in the set-up first."
            )
        return _make(tx, study, count, arm, is_open=False)


def open_link(study: Study, *, seen: list[int] | None = None) -> Invite:
    """Make the link that anyone may use, and revoke the one before.

    `seen` holds the id of the open link that a page showed, or is empty if it showed none.
    """
    withheld.require_texts(study, "Rating")
    with study.db.locked(study.pk) as tx:
        rows = invite_rows.of_study(tx, study.pk)
        working = [row["pk"] for row in rows if row["is_open"] and not row["revoked"]]
        require_unchanged("The open link", seen, working)
        invite_rows.revoke_open(tx, study.pk)
        return _make(tx, study, 1, None, is_open=True)[0]


def way_back(tx: Transaction, annotator: Row) -> str:
    """The path of a new personal link for someone who has joined already."""
    token = new_token()
    owners = {"study_pk": annotator["study_pk"], "annotator_pk": annotator["pk"]}
    invite_rows.add(tx, [hash_token(token)], **owners, is_open=False)
    return _path(token)


def table(study: Study) -> pd.DataFrame:
    """`id, kind, arm, status, annotator, made` of every link."""
    with study.db.read() as tx:
        rows = [
            (
                row["pk"],
                "open" if row["is_open"] else "personal",
                row["arm"] or "either",
                _status(row),
                row["annotator"],
                pd.Timestamp(row["created_at"], unit="s").strftime("%Y-%m-%d %H:%M UTC"),
            )
            for row in invite_rows.of_study(tx, study.pk)
        ]
    return pd.DataFrame(rows, columns=["id", "kind", "arm", "status", "annotator", "made"])


def revoke(study: Study, ids: Collection[int], *, seen: list[str] | None = None) -> None:
    """A personal link's annotator is signed out too. Whoever came by the open link goes on.

    `seen` holds the status that a page showed for each link.
    """
    with study.db.locked(study.pk) as tx:
        links = {row["pk"]: row for row in invite_rows.of_study(tx, study.pk)}
        if missing := [invite_id for invite_id in ids if invite_id not in links]:
            raise NotFoundError(f"This study has no link {missing[0]}. Nothing was revoked.")
        require_unchanged("A link's status", seen, [_status(links[each]) for each in ids])
        for invite_id in ids:
            invite_rows.change(tx, invite_id, revoked=True)
            if annotator_pk := links[invite_id]["annotator_pk"]:
                annotator_rows.sign_out(tx, annotator_pk)
                leases.give_back(tx, annotator_pk)


def _make(
    tx: Transaction, study: Study, count: int, arm: Arm | None, *, is_open: bool
) -> list[Invite]:
    tokens = [new_token() for _ in range(count)]
    hashes = [hash_token(token) for token in tokens]
    ids = invite_rows.add(tx, hashes, study_pk=study.pk, arm=arm, is_open=is_open)
    return [Invite(pk, _path(token), arm) for pk, token in zip(ids, tokens, strict=True)]


def _path(token: str) -> str:
    return f"/join/{token}"


def _status(link: Row) -> str:
    if link["revoked"]:
        return "revoked"
    return "in use" if link["is_open"] or link["annotator"] else "unused"
