"""Queries on leases: the comments that each annotator has been handed."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import bindparam, exists, func, insert, select, update

from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import enrolments, leases
from cctk.store.tables.ratings import ratings

SPARE_SECONDS = 30
"""A lease is renewed for this much longer than asked, so that few renewals have to write."""

IS_RATED = (leases.c.state == "rated") & (leases.c.purpose != "qualification")
"""Gold checks count as rated, or the progress bar would give them away."""

_THEIRS = leases.c.annotator_pk == bindparam("annotator")
_LIVE = leases.c.expires_at > bindparam("now")
_NUMBERED = leases.c.number == bindparam("item")
_WITH_CODE = select(leases, *ratings.c["code", "features", "note"]).outerjoin(
    ratings,
    (ratings.c.annotator_pk == leases.c.annotator_pk)
    & (ratings.c.comment_pk == leases.c.comment_pk),
)
_GET = _WITH_CODE.where(_THEIRS, _NUMBERED)
_CHANGE = update(leases).where(_THEIRS, _NUMBERED)
_HELD = select(
    *leases.c["number", "comment_pk", "purpose", "state", "revision", "expires_at", "text_hash"]
).where(_THEIRS, _LIVE)
_EXTEND = update(leases).where(_THEIRS, _LIVE)
_HOLDERS = select(func.count(enrolments.c.annotator_pk)).where(
    exists().where(leases.c.annotator_pk == enrolments.c.annotator_pk, _LIVE)
)
_ADD = insert(leases)
_GIVE_BACK = update(leases).where(_THEIRS, leases.c.expires_at > 0).values(expires_at=0)
_GOLD_MET = select(func.count()).where(
    _THEIRS, leases.c.purpose == "gold", (leases.c.state != "unanswered") | _LIVE
)
_RATED = select(func.count()).where(_THEIRS, IS_RATED)
_NUMBERS = select(leases.c.comment_pk, leases.c.number).where(
    _THEIRS, leases.c.comment_pk.in_(bindparam("pks", expanding=True))
)
_MET = {
    column.name: select(column).where(_THEIRS, column.in_(bindparam("hashes", expanding=True)))
    for column in (leases.c.text_hash, leases.c.parent_hash)
}


def get(tx: Transaction, annotator_pk: int, number: int) -> Row | None:
    """The lease, with the `code`, `features` and `note` of its rating, if it has one."""
    return tx.execute(_GET, {"annotator": annotator_pk, "item": number}).mappings().first()


def held(tx: Transaction, annotator_pk: int, now: float) -> list[Row]:
    """The annotator's live leases, in the order that the card shows them."""
    rows = tx.execute(_HELD, {"annotator": annotator_pk, "now": now}).mappings()
    return sorted(rows, key=lambda lease: lease["number"])


def holders(tx: Transaction, now: float) -> int:
    return tx.execute(_HOLDERS, {"now": now}).scalar_one()


def last_answered(tx: Transaction, annotator_pk: int, arm: str, limit: int) -> list[Row]:
    """The arm's last answered leases with their `code`, oldest first, less qualification checks."""
    query = _WITH_CODE.where(
        _THEIRS, leases.c.state != "unanswered", leases.c.purpose != "qualification"
    )
    query = query.where(leases.c.arm == arm)
    query = query.order_by(leases.c.answered_at.desc(), leases.c.number.desc()).limit(limit)
    return list(reversed(tx.execute(query, {"annotator": annotator_pk}).mappings().all()))


def rated(tx: Transaction, annotator_pk: int) -> int:
    """How many ratings count towards the annotator's cap."""
    return tx.execute(_RATED, {"annotator": annotator_pk}).scalar_one()


def gold_met(tx: Transaction, annotator_pk: int, now: float) -> int:
    """How many gold checks they hold or have answered."""
    return tx.execute(_GOLD_MET, {"annotator": annotator_pk, "now": now}).scalar_one()


def numbers(tx: Transaction, annotator_pk: int, comment_pks: Collection[int]) -> dict[int, int]:
    """The lease number of each of these comments that the annotator was handed before."""
    rows = tx.execute(_NUMBERS, {"annotator": annotator_pk, "pks": list(comment_pks)})
    return dict(rows.all())


def met(tx: Transaction, annotator_pk: int, column: str, hashes: Collection[int]) -> set[int]:
    """Which of these hashes are the `text_hash`, or the `parent_hash`, of a lease of theirs."""
    return set(tx.scalars(_MET[column], {"annotator": annotator_pk, "hashes": list(hashes)}))


def add(tx: Transaction, rows: Sequence[Row]) -> None:
    if rows:
        tx.execute(_ADD, rows)


def change(tx: Transaction, annotator_pk: int, number: int, **columns: Any) -> None:
    tx.execute(_CHANGE, {"annotator": annotator_pk, "item": number, **columns})


def extend(tx: Transaction, annotator_pk: int, now: float, until: float) -> None:
    """Make the live leases last until then."""
    tx.execute(_EXTEND, {"annotator": annotator_pk, "now": now, "expires_at": until})


def give_back(tx: Transaction, annotator_pk: int) -> None:
    tx.execute(_GIVE_BACK, {"annotator": annotator_pk})


def end_idlest(
    tx: Transaction, comment_pk: int, arm: str, now: float, in_use: tuple[float, float]
) -> None:
    """End one live lease of this comment that is not in use: the one renewed longest ago."""
    idle = select(leases.c.annotator_pk, leases.c.number).where(
        leases.c.comment_pk == comment_pk,
        leases.c.arm == arm,
        leases.c.expires_at > now,
        ~leases.c.expires_at.between(*in_use),
    )
    if found := tx.execute(idle.order_by(leases.c.expires_at).limit(1)).first():
        change(tx, found.annotator_pk, found.number, expires_at=0)
