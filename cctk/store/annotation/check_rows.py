"""Queries on gold and qualification checks."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, delete, exists, func, insert, or_, select

from cctk.store.annotation.texts import TEXTS
from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import checks, leases
from cctk.store.tables.ratings import ratings
from cctk.store.tables.studies import comments

_DUE = select(checks.c.comment_pk).where(
    checks.c.study_pk == bindparam("study"),
    checks.c.arm == bindparam("arm"),
    checks.c.purpose == bindparam("purpose"),
    (checks.c.half == 0) | (checks.c.half == bindparam("half")),
    ~exists().where(
        leases.c.annotator_pk == bindparam("annotator"),
        leases.c.comment_pk == checks.c.comment_pk,
        or_(leases.c.state != "unanswered", leases.c.expires_at > bindparam("now")),
    ),
)
_ANSWERS = (
    select(checks, ratings.c.annotator_pk, ratings.c.code)
    .join(ratings, (ratings.c.comment_pk == checks.c.comment_pk) & (ratings.c.arm == checks.c.arm))
    .where(checks.c.study_pk == bindparam("study"), checks.c.purpose == bindparam("purpose"))
)
_THEIR_ANSWERS = _ANSWERS.where(ratings.c.annotator_pk == bindparam("annotator"))


def add_comment(
    tx: Transaction, study_pk: int, comment_id: str, text: str, parent: str, title: str
) -> int:
    def add(**columns: Any) -> int:
        added = insert(comments).values(study_pk=study_pk, is_target=False, **columns)
        return tx.execute(added.returning(comments.c.pk)).scalar_one()

    parent_pk = add(comment_id=f"{comment_id}-parent", text=parent) if parent else None
    return add(comment_id=comment_id, text=text, title=title, parent_pk=parent_pk)


def set_answers(tx: Transaction, study_pk: int, comment_pk: int, rows: Sequence[Row]) -> None:
    """A row for each arm: `arm, purpose, right_codes, explanation`."""
    tx.execute(delete(checks).where(checks.c.comment_pk == comment_pk))
    owners = {"study_pk": study_pk, "comment_pk": comment_pk}
    tx.execute(insert(checks), [{**owners, **row} for row in rows])


def of_study(tx: Transaction, study_pk: int) -> list[Row]:
    """A row for each check and arm, with its texts."""
    query = TEXTS.add_columns(*checks.c["arm", "purpose", "right_codes", "explanation"])
    query = query.join(checks, checks.c.comment_pk == comments.c.pk)
    query = query.where(checks.c.study_pk == study_pk).order_by(comments.c.pk, checks.c.arm)
    return list(tx.execute(query).mappings())


def count(tx: Transaction, study_pk: int, purpose: str) -> int:
    query = select(func.count(checks.c.comment_pk.distinct()))
    query = query.where(checks.c.study_pk == study_pk, checks.c.purpose == purpose)
    return tx.execute(query).scalar_one()


def remove(tx: Transaction, study_pk: int, comment_id: str) -> None:
    its_own = comments.c.comment_id.in_([comment_id, f"{comment_id}-parent"])
    tx.execute(delete(comments).where(comments.c.study_pk == study_pk, its_own))


def due(tx: Transaction, annotator: Row, purpose: str, now: float) -> list[int]:
    """The comments of the checks that this annotator neither holds nor has answered."""
    half = annotator["half"] or 0
    who = {"study": annotator["study_pk"], "arm": annotator["arm"], "annotator": annotator["pk"]}
    return sorted(tx.scalars(_DUE, who | {"half": half, "purpose": purpose, "now": now}))


def answers(
    tx: Transaction, study_pk: int, purpose: str, annotator_pk: int | None = None
) -> list[Row]:
    """The ratings given to checks, each beside the check's `right_codes` and `explanation`."""
    query = _ANSWERS if annotator_pk is None else _THEIR_ANSWERS
    asked = {"study": study_pk, "purpose": purpose, "annotator": annotator_pk}
    return list(tx.execute(query, asked).mappings())
