"""What exports need besides the dataset."""

import pandas as pd
from sqlalchemy import select

from cctk.store.counted import comments_to_rate, committed
from cctk.store.database import Transaction, frame
from cctk.store.tables.ratings import ratings
from cctk.store.tables.studies import comments


def parent_ids(tx: Transaction, study_pk: int) -> pd.Series:
    """By comment, the id of its parent, where that parent is also a comment to rate."""
    parents = comments.alias("parents")
    query = select(comments.c.pk, parents.c.comment_id).where(
        comments_to_rate(study_pk), comments.c.parent_pk == parents.c.pk, parents.c.is_target
    )
    return frame(tx, query).set_index("pk")["comment_id"]


def sources(tx: Transaction, study_pk: int) -> set[str]:
    """Where the ratings that have no annotator came from."""
    unnamed = (ratings.c.study_pk == study_pk, ratings.c.annotator_pk.is_(None), committed(ratings))
    return set(tx.scalars(select(ratings.c.source).where(*unnamed).distinct()))
