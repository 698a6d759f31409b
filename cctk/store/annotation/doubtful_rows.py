"""Queries that check an ending stored by release 0.1.0 against the work that was done."""

import pandas as pd
from sqlalchemy import func, select

from cctk.store.annotation.leases import IS_RATED
from cctk.store.counted import comments_to_rate, eligible
from cctk.store.database import Transaction, frame
from cctk.store.tables.annotation import enrolments, leases
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments


def stored_by_first_release(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """The annotators whom 0.1.0 ended as `finished` or `no_work`, by `pk`.

    `left_at` is the time of their last answer, or of their joining if they gave none.
    """
    theirs = leases.c.annotator_pk == annotators.c.pk
    last_answer = select(func.max(leases.c.answered_at)).where(theirs).scalar_subquery()
    query = select(
        annotators.c.pk,
        annotators.c.name.label("annotator"),
        annotators.c.arm,
        enrolments.c.outcome.label("status"),
        select(func.count()).where(theirs, IS_RATED).label("ratings"),
        func.coalesce(last_answer, annotators.c.created_at).label("left_at"),
    ).join_from(annotators, enrolments)
    query = query.where(
        annotators.c.study_pk == study_pk,
        ~annotators.c.excluded,
        enrolments.c.outcome.in_(["finished", "no_work"]),
        enrolments.c.rated_at_outcome.is_(None),
    )
    return frame(tx, query.order_by(annotators.c.pk)).set_index("pk")


def filled_at(tx: Transaction, study_pk: int, arm: str, target: int) -> pd.Series:
    """By comment, the time of the rating that met the target, or NaN where none has."""
    in_order = select(ratings.c.created_at).where(
        ratings.c.comment_pk == comments.c.pk, ratings.c.arm == arm, eligible(ratings, study_pk)
    )
    last = in_order.order_by(ratings.c.created_at).offset(target - 1).limit(1)
    query = select(comments.c.pk, last.label("at")).where(comments_to_rate(study_pk))
    return frame(tx, query).set_index("pk")["at"].astype(float)


def answered(tx: Transaction, study_pk: int, arm: str) -> pd.DataFrame:
    """`annotator_pk, comment_pk` of every rating and skip in the arm."""
    query = select(leases.c.annotator_pk, leases.c.comment_pk).join_from(leases, annotators)
    query = query.where(annotators.c.study_pk == study_pk, leases.c.arm == arm)
    return frame(tx, query.where(leases.c.state != "unanswered"))
