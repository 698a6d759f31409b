"""Writing the ratings that are made in the browser."""

from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from cctk.store.database import Transaction
from cctk.store.tables.ratings import ratings, replaced_ratings

_ADD = insert(ratings)
_THE_RATING = (ratings.c.annotator_pk == bindparam("annotator")) & (
    ratings.c.comment_pk == bindparam("comment")
)
_KEPT = ["comment_pk", "annotator_pk", "code", "features", "seconds", "note"]
_KEEP_HISTORY = insert(replaced_ratings).from_select(
    [*_KEPT, "rated_at"], select(*ratings.c[*_KEPT, "created_at"]).where(_THE_RATING)
)


def add(tx: Transaction, **columns: Any) -> None:
    tx.execute(_ADD, {"source": "browser", **columns})


def seconds(tx: Transaction, annotator_pk: int, comment_pk: int) -> float | None:
    """How long the rating took."""
    which = {"annotator": annotator_pk, "comment": comment_pk}
    return tx.scalar(select(ratings.c.seconds).where(_THE_RATING), which)


def correct(tx: Transaction, annotator_pk: int, comment_pk: int, **columns: Any) -> None:
    """The rating keeps its place in the order of arrival."""
    which = {"annotator": annotator_pk, "comment": comment_pk}
    tx.execute(_KEEP_HISTORY, which)
    tx.execute(update(ratings).where(_THE_RATING), which | columns)


def take_back(tx: Transaction, annotator_pk: int, comment_pk: int) -> None:
    which = {"annotator": annotator_pk, "comment": comment_pk}
    tx.execute(_KEEP_HISTORY, which)
    tx.execute(delete(ratings).where(_THE_RATING), which)
