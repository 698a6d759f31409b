"""Queries on how far a study has come, and on each annotator's work."""

from collections.abc import Collection
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, FromClause, Select, case, exists, func, select

from cctk.store.annotation.annotator_rows import ARM_NOW
from cctk.store.counted import committed, counted_ratings, eligible, in_both_arms
from cctk.store.database import Row, Transaction, frame
from cctk.store.tables.annotation import consents, enrolments, leases, needs
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments


def set_aside(tx: Transaction, study_pk: int, skip_limit: int) -> pd.DataFrame:
    """The comments that lack ratings and that too many people have skipped, in each arm."""
    skipped = _much_skipped(study_pk, skip_limit).add_columns(leases.c.arm, func.count().label("n"))
    each = skipped.subquery()
    query = (
        select(
            needs.c.arm,
            *comments.c["comment_id", "text"],
            each.c.n.label("skips"),
            needs.c.missing,
        )
        .join_from(needs, comments)
        .join(each, (each.c.comment_pk == needs.c.comment_pk) & (each.c.arm == needs.c.arm))
    )
    return frame(tx, query.where(needs.c.missing > 0).order_by(comments.c.pk, needs.c.arm))


def _much_skipped(study_pk: int, skip_limit: int) -> Select[Any]:
    query = select(leases.c.comment_pk).join_from(annotators, leases)
    query = query.where(
        annotators.c.study_pk == study_pk, ~annotators.c.excluded, leases.c.state == "skipped"
    )
    return query.group_by(leases.c.comment_pk, leases.c.arm).having(func.count() >= skip_limit)


def _is_wanted(table: FromClause, study_pk: int, arm: str, skip_limit: int) -> ColumnElement[bool]:
    """The needs of this arm that lack ratings and are not set aside."""
    aside = _much_skipped(study_pk, skip_limit).where(leases.c.arm == arm).correlate(None)
    is_open = (table.c.study_pk == study_pk) & (table.c.arm == arm) & (table.c.missing > 0)
    return is_open & table.c.comment_pk.not_in(aside)


def wanted(
    tx: Transaction, study_pk: int, arm: str, skip_limit: int, half: int = 0
) -> tuple[int, int, int]:
    """How many comments are still handed out, the ratings they lack, and the most that one does."""
    query = select(func.count(), func.sum(needs.c.missing), func.max(needs.c.missing))
    query = query.where(needs.c.half == half) if half else query
    count, missing, most = tx.execute(
        query.where(_is_wanted(needs, study_pk, arm, skip_limit))
    ).one()
    return count, missing or 0, most or 0


def of_arm(tx: Transaction, study_pk: int, arm: str) -> Row:
    """Its numbers of `comments`, of `complete` ones, and of `missing` ratings."""
    query = select(
        func.count().label("comments"),
        func.count(case((needs.c.missing <= 0, 1))).label("complete"),
        func.coalesce(func.sum(case((needs.c.missing > 0, needs.c.missing))), 0).label("missing"),
    )
    query = query.where(needs.c.study_pk == study_pk, needs.c.arm == arm)
    return tx.execute(query).mappings().one()


def complete_everywhere(tx: Transaction, study_pk: int) -> Row:
    """The numbers of `comments` to rate, and of those that are `complete` in every arm."""
    worst = select(func.max(needs.c.missing).label("missing")).join_from(needs, comments)
    each = worst.where(needs.c.study_pk == study_pk, comments.c.is_target)
    per_comment = each.group_by(needs.c.comment_pk).subquery()
    complete = func.count(case((per_comment.c.missing <= 0, 1)))
    query = select(func.count().label("comments"), complete.label("complete"))
    return tx.execute(query.select_from(per_comment)).mappings().one()


def most_wanted(
    tx: Transaction, study_pk: int, arm: str, skip_limit: int, annotator_pks: Collection[int]
) -> int:
    """The most ratings that a comment would lack if these people rated all that they still can."""
    answered = select(func.count()).where(
        leases.c.comment_pk == needs.c.comment_pk,
        leases.c.arm == arm,
        # With `+ 0` SQLite cannot search by annotator, and uses the quicker index by comment.
        (leases.c.annotator_pk + 0).in_(annotator_pks),
        leases.c.state != "unanswered",
    )
    query = select(func.max(needs.c.missing + answered.scalar_subquery()))
    query = query.where(_is_wanted(needs, study_pk, arm, skip_limit))
    return max((tx.scalar(query) or 0) - len(annotator_pks), 0)


def most_wanted_with_parent(tx: Transaction, study_pk: int, arm: str, skip_limit: int) -> int:
    """The most ratings that a comment and its parent lack between them."""
    above = needs.alias("above")
    query = (
        select(func.max(needs.c.missing + above.c.missing))
        .join_from(needs, comments)
        .join(above, (above.c.comment_pk == comments.c.parent_pk) & (above.c.arm == arm))
    )
    both = [_is_wanted(table, study_pk, arm, skip_limit) for table in (needs, above)]
    return tx.scalar(query.where(*both)) or 0


def people(tx: Transaction, study_pk: int, in_use: tuple[float, float]) -> pd.DataFrame:
    """Every annotator with their enrolment, if any, and counts. Indexed by `pk`.

    They are `working` if they hold a lease that expires between the times of `in_use`.
    """
    pk = annotators.c.pk
    rated = select(func.count()).where(
        ratings.c.annotator_pk == pk, ratings.c.purpose != "qualification", committed(ratings)
    )
    skips = select(func.count()).where(leases.c.annotator_pk == pk, leases.c.state == "skipped")
    agreed = [
        select(func.max(column)).where(consents.c.annotator_pk == pk).label(column.name)
        for column in consents.c["consent_version", "guidelines_version", "created_at"]
    ]
    query = select(
        *annotators.c["pk", "name", "source", "excluded"],
        case((in_both_arms(), "both"), else_=annotators.c.arm).label("arm"),
        annotators.c.arm.label("first_arm"),
        ARM_NOW.label("arm_now"),
        *enrolments.c["blocks", "qualified"],
        *enrolments.c["outcome", "prolific_pid", "prolific_study_id", "prolific_session_id"],
        rated.label("ratings"),
        skips.label("skips"),
        exists()
        .where(leases.c.annotator_pk == pk, leases.c.expires_at.between(*in_use))
        .label("working"),
        *agreed,
    ).outerjoin_from(annotators, enrolments)
    query = query.where(annotators.c.study_pk == study_pk, committed(annotators)).order_by(pk)
    rows = frame(tx, query).astype({"excluded": bool, "working": bool})
    return rows.rename(columns={"created_at": "consented_at"}).set_index("pk")


def median_seconds(tx: Transaction, study_pk: int) -> dict[int, float]:
    """By annotator. In SQL, since fetching every rating into the server would stall the cards."""
    person = ratings.c.annotator_pk
    ranked = select(
        person,
        ratings.c.seconds,
        func.row_number().over(partition_by=person, order_by=ratings.c.seconds).label("rank"),
        func.count().over(partition_by=person).label("size"),
    ).where(
        ratings.c.study_pk == study_pk,
        ratings.c.purpose != "qualification",
        ratings.c.seconds.is_not(None),
        person.is_not(None),
    )
    timed = ranked.subquery().c
    middle = select(timed.annotator_pk, func.avg(timed.seconds)).group_by(timed.annotator_pk)
    return dict(tx.execute(middle.where((2 * timed.rank - timed["size"]).between(0, 2))).all())


def mean_seconds(tx: Transaction, study_pk: int, longest: float) -> list[float]:
    """Each person's, over the timed ratings that count. None is taken as more than `longest`."""
    seconds = case((ratings.c.seconds > longest, longest), else_=ratings.c.seconds)
    query = select(func.avg(seconds)).group_by(ratings.c.annotator_pk)
    is_timed = ratings.c.seconds.is_not(None) & (ratings.c.study_pk == study_pk)
    return list(tx.scalars(query.where(is_timed, eligible(ratings, study_pk))))


def rated_since(
    tx: Transaction, annotator_pks: Collection[int], arm: str, since: float, now: float
) -> tuple[int, float]:
    """These people's number of study ratings in the arm since then, and the time of the first."""
    count, first = tx.execute(
        select(func.count(), func.min(ratings.c.created_at)).where(
            ratings.c.annotator_pk.in_(annotator_pks),
            ratings.c.arm == arm,
            ratings.c.purpose == "study",
            ratings.c.created_at.between(since, now),
        )
    ).one()
    return count, first or since


def skips(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """The latest first."""
    query = select(
        annotators.c.name.label("annotator"),
        leases.c.arm,
        comments.c.comment_id,
        comments.c.text,
        leases.c.skip_note.label("note"),
    )
    query = query.join_from(annotators, leases).join(comments, comments.c.pk == leases.c.comment_pk)
    query = query.where(annotators.c.study_pk == study_pk, leases.c.state == "skipped")
    return frame(tx, query.order_by(leases.c.answered_at.desc()))


def surplus(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """The ratings that arrived when their comment was full. The needs must be up to date."""
    overfull = select(needs.c.comment_pk).where(needs.c.study_pk == study_pk, needs.c.missing < 0)
    query = select(
        annotators.c.name.label("annotator"),
        ratings.c.arm,
        comments.c.comment_id,
        comments.c.text,
        ratings.c.code,
    )
    query = query.join_from(ratings, comments).join(
        annotators, annotators.c.pk == ratings.c.annotator_pk
    )
    query = query.where(
        ratings.c.comment_pk.in_(overfull), eligible(ratings, study_pk), ~counted_ratings(study_pk)
    )
    return frame(tx, query.order_by(ratings.c.pk))
