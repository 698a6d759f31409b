"""Deleting a person from a database, with the mentions of their ids that imports have left.

Backups of earlier releases go through this too, so it names only the first schema's columns.
"""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, Text, cast, delete, func, or_, select, update

from cctk.store.database import Transaction
from cctk.store.tables.annotation import enrolments, needs_bases
from cctk.store.tables.jobs import jobs
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments, imports, studies

ERASED = "[erased]"

_ABOUT_A_PERSON = re.compile(
    r"prolific|worker|annotator|rater|participant|session|assignment|^pid$", re.IGNORECASE
)
# Eight or more characters, with a letter and a digit or @: no ordinary word or number.
_ID = re.compile(r"(?=.*[\d@])(?=.*[^\W\d])[\w@.+-]{8,}")
# A name such as "annotator_1" may stand for a different person in each study.
_NUMBERED = re.compile(r"\D+\d{1,4}")
# An id of this length is never part of another, so it is overwritten inside words too.
_LONG = 20
_MENTIONS = (
    comments.c.extra,
    *imports.c["name", "summary"],
    *jobs.c["arguments", "stage", "result", "error"],
)


def find(tx: Transaction, study_name: str, name: str) -> list[tuple[int, int]]:
    """The study's and the annotator's `pk`, for each row of this person."""
    query = select(annotators.c.study_pk, annotators.c.pk).join(studies)
    found = tx.execute(query.where(studies.c.name == study_name, annotators.c.name == name))
    return [(study_pk, pk) for study_pk, pk in found]


def ids_of(tx: Transaction, annotator_pk: int) -> set[str]:
    """The annotator's ids that are distinctive enough to mean the same person in every study.

    It looks at their name, their Prolific ids, and id columns of comments that only they rated.
    """
    known = select(annotators.c.name, *enrolments.c["prolific_pid", "prolific_session_id"])
    row = tx.execute(
        known.outerjoin_from(annotators, enrolments).where(annotators.c.pk == annotator_pk)
    ).one()
    others = ratings.alias("others")
    by_others = select(others.c.pk).where(
        others.c.comment_pk == comments.c.pk,
        others.c.source == "import",
        func.coalesce(others.c.annotator_pk, 0) != annotator_pk,
    )
    extras = tx.scalars(
        select(comments.c.extra).where(_imported(annotator_pk), ~by_others.exists())
    )
    beside = {
        str(value)
        for extra in extras
        for column, value in (extra or {}).items()
        if _ABOUT_A_PERSON.search(column) and column.lower().endswith("id")
    }
    return {each for each in (*row, *beside) if each and _is_unmistakable(each)}


def remove(tx: Transaction, study_pk: int, annotator_pk: int) -> None:
    """Delete the annotator and, by cascade, all that they did."""
    name = tx.execute(select(annotators.c.name).where(annotators.c.pk == annotator_pk)).scalar_one()
    theirs = select(*comments.c["pk", "extra"]).where(_imported(annotator_pk))
    for pk, extra in tx.execute(theirs.where(comments.c.extra.is_not(None))).all():
        kept = {k: value for k, value in (extra or {}).items() if not _ABOUT_A_PERSON.search(k)}
        if kept != extra:
            tx.execute(update(comments).where(comments.c.pk == pk).values(extra=kept))
    tx.execute(delete(annotators).where(annotators.c.pk == annotator_pk))
    tx.execute(delete(needs_bases).where(needs_bases.c.study_pk == study_pk))  # Recount needs.
    # A file of one person's ratings is often named after them, and warnings quote names.
    for column in _MENTIONS if _ID.fullmatch(name) else imports.c["name", "summary"]:
        _replace(tx, column, [name], column.table.c.study_pk == study_pk)


def overwrite(tx: Transaction, ids: Collection[str]) -> bool:
    """Write `ERASED` over these ids in every study. False if none of them stood anywhere."""
    return sum(_replace(tx, column, ids) for column in _MENTIONS) > 0


def elsewhere(tx: Transaction, ids: Collection[str]) -> list[tuple[str, str]]:
    """The studies that still have someone with one of these ids, and their name there."""
    query = select(studies.c.name, annotators.c.name).join_from(annotators, studies)
    query = query.outerjoin(enrolments).where(studies.c.visible)
    found = tx.execute(query.where(annotators.c.name.in_(ids) | enrolments.c.prolific_pid.in_(ids)))
    return sorted({(study, name) for study, name in found})


def _is_unmistakable(name: str) -> bool:
    return bool(_ID.fullmatch(name)) and not _NUMBERED.fullmatch(name)


def _imported(annotator_pk: int) -> ColumnElement[bool]:
    """The comments that came in a file with this person's ratings."""
    theirs = select(ratings.c.comment_pk).where(
        ratings.c.annotator_pk == annotator_pk, ratings.c.source == "import"
    )
    return comments.c.pk.in_(theirs)


def _replace(
    tx: Transaction, column: Column[Any], ids: Iterable[str], *where: ColumnElement[bool]
) -> int:
    """Write `ERASED` over these ids in a column of text or JSON. Gives how many rows changed."""
    # A name without a letter, such as 3, cannot be told from a count.
    ids = sorted((each for each in ids if re.search(r"[^\W\d]", each)), key=len, reverse=True)
    if not ids:
        return 0
    pattern = re.compile("|".join(map(_pattern, ids)))
    # SQL can narrow the rows down first, unless JSON would store an id with escapes.
    if all(json.dumps(each) == f'"{each}"' for each in ids):
        where += (or_(*(cast(column, Text).contains(each, autoescape=True) for each in ids)),)
    key, count = column.table.c.pk, 0
    for pk, value in tx.execute(select(key, column).where(*where)).all():
        if (changed := _without(value, pattern)) != value:
            tx.execute(update(column.table).where(key == pk).values({column: changed}))
            count += 1
    return count


def _pattern(name: str) -> str:
    exact = re.escape(name)
    return exact if len(name) >= _LONG else rf"(?<![^\W_]){exact}(?![^\W_])"


def _without(value: Any, ids: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(inner, ids) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(inner, ids) for inner in value]
    return ids.sub(ERASED, value) if isinstance(value, str) else value
