"""Which rows count. Every reader of comments and ratings goes through these conditions."""

from sqlalchemy import ColumnElement, FromClause, and_, exists, func, or_, select

from cctk.store.tables.annotation import enrolments
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments, imports, studies


def committed(table: FromClause) -> ColumnElement[bool]:
    """Rows of `table` that belong to no import still in progress."""
    staging = select(imports.c.pk).where(~imports.c.committed)
    return or_(table.c.import_pk.is_(None), table.c.import_pk.not_in(staging))


def comments_to_rate(study_pk: int) -> ColumnElement[bool]:
    """They enter statistics and training, unlike checks and comments that are only parents."""
    return and_(comments.c.study_pk == study_pk, comments.c.is_target, committed(comments))


def in_both_arms() -> ColumnElement[bool]:
    """The annotators who also have ratings in the arm that they did not begin in."""
    theirs = ratings.alias("theirs")
    return exists().where(
        theirs.c.annotator_pk == annotators.c.pk,
        theirs.c.arm != annotators.c.arm,
        committed(theirs),
    )


def eligible(table: FromClause, study_pk: int) -> ColumnElement[bool]:
    """Study ratings, but for those of people who are excluded or have not done both blocks."""
    return _study_ratings(table, study_pk, unless=enrolments.c.blocks != "done")


def fills_a_place(table: FromClause, study_pk: int) -> ColumnElement[bool]:
    """The eligible ratings, and those of people who are still on their way through two blocks."""
    return _study_ratings(table, study_pk, unless=enrolments.c.blocks == "left")


def _study_ratings(
    table: FromClause, study_pk: int, unless: ColumnElement[bool]
) -> ColumnElement[bool]:
    left_out = select(annotators.c.pk).outerjoin_from(annotators, enrolments).correlate(None)
    left_out = left_out.where(annotators.c.study_pk == study_pk, annotators.c.excluded | unless)
    return and_(
        table.c.purpose == "study",
        committed(table),
        or_(table.c.annotator_pk.is_(None), table.c.annotator_pk.not_in(left_out)),
    )


def counted_ratings(study_pk: int) -> ColumnElement[bool]:
    """The ratings that count: eligible, and not surplus.

    A browser rating is surplus when the target had been reached before it arrived. That is
    derived, so excluding an earlier annotator or raising the target makes it count again.
    """
    earlier = ratings.alias("earlier")
    before = (
        select(func.count())
        .select_from(earlier)
        .where(
            earlier.c.comment_pk == ratings.c.comment_pk,
            earlier.c.arm == ratings.c.arm,
            earlier.c.pk < ratings.c.pk,
            eligible(earlier, study_pk),
        )
        .correlate(ratings)
        .scalar_subquery()
    )
    target = select(studies.c.target).where(studies.c.pk == study_pk).scalar_subquery()
    return and_(
        ratings.c.study_pk == study_pk,
        eligible(ratings, study_pk),
        or_(ratings.c.source != "browser", before < target),
    )
