"""Storing a comment's adjudicated label, and reading the ratings behind it."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import select

from cctk.store.counted import counted_ratings
from cctk.store.database import Transaction
from cctk.store.rows import Rows
from cctk.store.tables.ratings import annotators, given_labels, ratings

FINAL_WORDS = Rows(given_labels, source="adjudication")

_MOST_NAMED = 100


def ratings_of(
    tx: Transaction, study_pk: int, arm: str, comment_pks: Collection[int]
) -> Sequence[Any]:
    """`comment_pk`, the annotator's name if known, `code`, `features` and `note`, as they arrived.

    They are the ratings that count. For a long list of comments, those of the whole arm are given.
    """
    query = (
        select(ratings.c.comment_pk, annotators.c.name, *ratings.c["code", "features", "note"])
        .outerjoin_from(ratings, annotators, ratings.c.annotator_pk == annotators.c.pk)
        .where(counted_ratings(study_pk), ratings.c.arm == arm)
    )
    if len(comment_pks) <= _MOST_NAMED:
        # Asked by the ratings' own keys, or SQLite would go through the whole study to find them.
        theirs = ratings.alias("theirs")
        keys = select(theirs.c.pk).where(theirs.c.comment_pk.in_(comment_pks))
        query = query.where(ratings.c.pk.in_(keys))
    return tx.execute(query.order_by(ratings.c.pk)).all()
