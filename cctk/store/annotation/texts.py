"""Comments with all that the card may show of them."""

from collections.abc import Collection

from sqlalchemy import Integer, bindparam, func, literal_column, select

from cctk.store.counted import comments_to_rate
from cctk.store.database import Row, Transaction
from cctk.store.tables.studies import comments

_parents = comments.alias("parents")
TEXTS = select(
    comments.c.pk.label("comment_pk"),
    comments.c.comment_id,
    comments.c.text,
    comments.c.title,
    _parents.c.text.label("parent"),
).outerjoin_from(comments, _parents, comments.c.parent_pk == _parents.c.pk)
_BY_PKS = TEXTS.where(comments.c.pk.in_(bindparam("pks", expanding=True)))

_STEP = literal_column("1", Integer)
_first = select(comments.c.pk.label("origin"), comments.c.parent_pk, _STEP.label("depth"))
_up = _first.where(comments.c.pk.in_(bindparam("pks", expanding=True))).cte(recursive=True)
_up = _up.union_all(
    select(_up.c.origin, comments.c.parent_pk, _up.c.depth + _STEP).where(
        comments.c.pk == _up.c.parent_pk, _up.c.depth < bindparam("most")
    )
)
_ANCESTORS = (
    select(_up.c.origin, comments.c.text)
    .where(comments.c.pk == _up.c.parent_pk)
    .order_by(_up.c.depth.desc())
)


def ancestors(tx: Transaction, comment_pks: Collection[int], most: int) -> dict[int, list[str]]:
    """The texts of each comment's nearest ancestors, the oldest first."""
    found: dict[int, list[str]] = {comment_pk: [] for comment_pk in comment_pks}
    rows = tx.execute(_ANCESTORS, {"pks": list(found), "most": most}) if found else ()
    for origin, text in rows:
        found[origin].append(text)
    return found


def by_pk(tx: Transaction, comment_pks: Collection[int]) -> dict[int, Row]:
    rows = tx.execute(_BY_PKS, {"pks": list(comment_pks)}).mappings() if comment_pks else ()
    return {row["comment_pk"]: row for row in rows}


def with_id(tx: Transaction, study_pk: int, comment_id: str) -> Row | None:
    query = TEXTS.where(comments_to_rate(study_pk), comments.c.comment_id == comment_id)
    return tx.execute(query).mappings().first()


def with_ids(tx: Transaction, study_pk: int, comment_ids: Collection[str]) -> list[Row]:
    query = TEXTS.where(comments_to_rate(study_pk), comments.c.comment_id.in_(comment_ids))
    return list(tx.execute(query).mappings())


def with_text(tx: Transaction, study_pk: int, text: str, parent: str) -> list[int]:
    same = comments.c.text == text, func.coalesce(_parents.c.text, "") == parent
    return list(tx.scalars(TEXTS.where(comments_to_rate(study_pk), *same).order_by(comments.c.pk)))


def first_to_rate(tx: Transaction, study_pk: int, limit: int) -> list[Row]:
    query = TEXTS.where(comments_to_rate(study_pk)).order_by(comments.c.pk).limit(limit)
    return list(tx.execute(query).mappings())
