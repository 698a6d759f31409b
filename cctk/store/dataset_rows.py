"""Reading a whole study at once, for statistics and training."""

from functools import cache
from itertools import chain

import numpy as np
import pandas as pd
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Executable,
    Integer,
    Select,
    Text,
    bindparam,
    case,
    cast,
    exists,
    func,
    select,
)

from cctk.schemes.scheme import CONTEXT
from cctk.store.annotation import check_rows
from cctk.store.counted import comments_to_rate, committed, counted_ratings, eligible, fills_a_place
from cctk.store.database import Transaction, frame
from cctk.store.tables.annotation import checks, enrolments
from cctk.store.tables.ratings import (
    annotator_attributes,
    annotators,
    given_labels,
    ratings,
    replaced_ratings,
)
from cctk.store.tables.studies import comments, imported_scores, imports, studies

UNKNOWN = -1
"""Stands for a missing `annotator_pk` or `parent_pk` in a column of integers."""

_BLOCKS = case(
    (enrolments.c.blocks == "done", "finished"),
    (enrolments.c.blocks.is_not(None) & enrolments.c.qualified, "unfinished"),
    else_="",
)
_ARM = case((ratings.c.arm == CONTEXT, 1), else_=0).label("arm")
_RATING_KEYS = select(
    ratings.c.comment_pk,
    _ARM,
    func.coalesce(ratings.c.annotator_pk, UNKNOWN).label("annotator_pk"),
    ratings.c.code,
)


def comment_keys(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """`comment_pk` and `parent_pk` of the comments to rate, in the order they were added."""
    parent_pk = func.coalesce(comments.c.parent_pk, UNKNOWN).label("parent_pk")
    query = select(comments.c.pk.label("comment_pk"), parent_pk).where(comments_to_rate(study_pk))
    return _integers(tx, query).sort_values("comment_pk", ignore_index=True)


def rating_keys(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """The ratings that count, as integers. `arm` is the index into `ARMS`."""
    return _integers(tx, _RATING_KEYS.where(counted_ratings(study_pk)).order_by(ratings.c.pk))


def rating_features(tx: Transaction, study_pk: int) -> pd.Series:
    """For each row of `rating_keys`, the names of the features marked, or None if not asked."""
    query = select(ratings.c.features).where(counted_ratings(study_pk)).order_by(ratings.c.pk)
    return pd.Series(tx.scalars(query).all(), dtype=object)


def rating_times(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """Each rating made on the card: its `seconds`, and its `order` among its annotator's, from 1.

    Checks and surplus ratings have their places in the order too.
    """
    order = func.row_number().over(partition_by=ratings.c.annotator_pk, order_by=ratings.c.pk)
    query = select(*ratings.c["comment_pk", "arm", "annotator_pk", "seconds"], order.label("order"))
    query = query.where(ratings.c.study_pk == study_pk, ratings.c.source == "browser")
    return frame(tx, query).set_index(["comment_pk", "arm", "annotator_pk"])


def unfinished_rating_keys(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """As `rating_keys`, for the study ratings that do not count until their annotator is done."""
    query = _RATING_KEYS.where(_of_included_people(study_pk), fills_a_place(ratings, study_pk))
    query = query.where(~eligible(ratings, study_pk))
    return _integers(tx, query.order_by(ratings.c.pk))


def timings(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """`annotator, arm, seconds` of each timed study rating, in order of arrival."""
    milliseconds = cast(func.round(1000 * ratings.c.seconds), BigInteger).label("seconds")
    query = select(ratings.c.annotator_pk.label("annotator"), _ARM, milliseconds)
    query = query.where(_of_included_people(study_pk), ratings.c.seconds.is_not(None))
    timed = _integers(tx, query.order_by(ratings.c.pk))
    return timed.assign(seconds=timed["seconds"] / 1000)


def gold_marks(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """For each answer to a gold check, its `annotator` and whether it is `right`."""
    answers = check_rows.answers(tx, study_pk, "gold")
    marks = [(each["annotator_pk"], each["code"] in each["right_codes"]) for each in answers]
    return pd.DataFrame(marks, columns=["annotator", "right"])


def _of_included_people(study_pk: int) -> ColumnElement[bool]:
    included = select(annotators.c.pk).where(
        annotators.c.study_pk == study_pk, annotators.c.source == "browser", ~annotators.c.excluded
    )
    return ratings.c.annotator_pk.in_(included) & (ratings.c.purpose == "study")


def links(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """`comment_id`, `text` and `parent_pk` of every comment, those that are only parents too."""
    query = select(
        comments.c.pk.label("comment_pk"),
        *comments.c["comment_id", "text"],
        func.coalesce(comments.c.parent_pk, UNKNOWN).label("parent_pk"),
    ).where(comments.c.study_pk == study_pk, committed(comments))
    return frame(tx, query.order_by(comments.c.pk)).set_index("comment_pk")


def texts(tx: Transaction, study_pk: int) -> pd.DataFrame:
    parents = comments.alias("parents")
    query = select(
        comments.c.pk.label("comment_pk"),
        comments.c.comment_id,
        comments.c.text,
        func.coalesce(parents.c.text, "").label("parent"),
        comments.c.title,
    ).outerjoin_from(comments, parents, comments.c.parent_pk == parents.c.pk)
    return frame(tx, query.where(comments_to_rate(study_pk))).set_index("comment_pk")


def extras(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(comments.c.pk, comments.c.extra).where(
        comments_to_rate(study_pk), comments.c.extra.is_not(None)
    )
    rows = tx.execute(query).all()
    return pd.DataFrame([extra for _, extra in rows], index=[pk for pk, _ in rows], dtype="str")


def scores(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(imported_scores.c.comment_pk, imported_scores.c.name, imported_scores.c.value)
    query = query.join(comments).where(comments_to_rate(study_pk), committed(imported_scores))
    return frame(tx, query).pivot(index="comment_pk", columns="name", values="value")


def score_names(tx: Transaction, study_pk: int) -> list[str]:
    query = select(imported_scores.c.name).distinct().join(comments)
    return sorted(tx.scalars(query.where(comments_to_rate(study_pk), committed(imported_scores))))


def labels_given(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(*given_labels.c["comment_pk", "arm", "source", "label", "level", "features"])
    query = query.join(comments).where(comments.c.study_pk == study_pk, committed(given_labels))
    # An imported label sums up the imported ratings, so it goes when one of them is excluded.
    lost_a_rating = exists().where(
        ratings.c.comment_pk == given_labels.c.comment_pk,
        ratings.c.arm == given_labels.c.arm,
        ratings.c.source != "browser",
        ratings.c.annotator_pk == annotators.c.pk,
        annotators.c.excluded,
    )
    query = query.where((given_labels.c.source != "import") | ~lost_a_rating)
    return frame(tx, query).astype({"comment_pk": "int64", "label": "float64", "level": "float64"})


def annotator_rows(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(
        annotators.c.pk.label("annotator_pk"),
        annotators.c.name,
        annotators.c.arm,
        annotators.c.source,
        annotators.c.excluded,
        _BLOCKS.label("blocks"),
    ).outerjoin_from(annotators, enrolments)
    query = query.where(annotators.c.study_pk == study_pk, committed(annotators))
    rows = frame(tx, query.order_by(annotators.c.pk)).astype({"excluded": bool})
    return rows.set_index("annotator_pk")


def attributes(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """A column of strings for each attribute, by `annotator_pk`. One that is not known is NaN."""
    query = select(*annotator_attributes.c["annotator_pk", "name", "value"]).join(annotators)
    query = query.where(annotators.c.study_pk == study_pk, committed(annotator_attributes))
    table = frame(tx, query).pivot(index="annotator_pk", columns="name", values="value")
    return table.rename_axis(columns=None)


def withheld_texts(tx: Transaction, study_pk: int) -> tuple[int, int]:
    """How many comments to rate have an id and no text, and how many there are in all."""
    query = select(func.count(case((comments.c.text == "", 1))), func.count())
    withheld, total = tx.execute(query.where(comments_to_rate(study_pk))).one()
    return withheld, total


def version(tx: Transaction, study_pk: int) -> tuple[object, ...]:
    """A value that changes whenever the study's statistics may have, and is quick to read."""
    found = (tx.execute(query, {"study": study_pk}) for query in _version_queries())
    return tuple(tuple(map(tuple, rows)) for rows in found)


@cache
def _version_queries() -> list[Executable]:
    """Building them takes longer than running them, and every open page asks every two seconds."""
    study_pk = bindparam("study", type_=Integer)
    people = select(annotators.c.pk).where(annotators.c.study_pk == study_pk)
    has_rated = exists().where(ratings.c.annotator_pk == annotators.c.pk)
    return [
        select(studies.c.target).where(studies.c.pk == study_pk),
        select(func.count(), func.max(ratings.c.pk)).where(ratings.c.study_pk == study_pk),
        # SQLite gives an erased person's rating keys out again, but never an annotator's.
        select(func.count(), func.max(annotators.c.pk)).where(
            annotators.c.study_pk == study_pk, has_rated
        ),
        select(func.count()).where(replaced_ratings.c.annotator_pk.in_(people)),
        select(func.count()).where(annotator_attributes.c.annotator_pk.in_(people)),
        select(func.count(), func.max(imports.c.pk)).where(
            imports.c.study_pk == study_pk, imports.c.committed
        ),
        people.where(annotators.c.excluded).order_by(annotators.c.pk),
        people.add_columns(_BLOCKS).join(enrolments).where(_BLOCKS != "").order_by(annotators.c.pk),
        select(checks.c.comment_pk, checks.c.purpose, cast(checks.c.right_codes, Text))
        .where(checks.c.study_pk == study_pk)
        .order_by(checks.c.comment_pk, checks.c.arm),
        select(func.count(), func.max(given_labels.c.created_at))
        .join_from(given_labels, comments)
        .where(comments.c.study_pk == study_pk, given_labels.c.source == "adjudication"),
    ]


def _integers(tx: Transaction, query: Select[*tuple[int, ...]]) -> pd.DataFrame:
    """Straight from the driver's cursor: a row object for each of a million ratings is slow."""
    with tx.execute(query) as result:
        names = list(result.keys())
        cells = np.fromiter(chain.from_iterable(result.cursor), dtype=np.int64)  # type: ignore[arg-type]
    return pd.DataFrame(cells.reshape(-1, len(names)), columns=names)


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
