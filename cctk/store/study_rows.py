"""Queries on studies."""

from typing import Any

from sqlalchemy import bindparam, exists, func, insert, select

from cctk.schemes.scheme import Arm, Scheme
from cctk.store.counted import comments_to_rate, committed, counted_ratings, eligible
from cctk.store.database import Row, Transaction
from cctk.store.rows import Rows
from cctk.store.tables.ratings import given_labels, ratings
from cctk.store.tables.runs import runs
from cctk.store.tables.studies import codes, comments, studies

STUDIES = Rows(studies)
change = STUDIES.change

# Built once: every rating reads its study.
_BY_PK = select(studies).where(studies.c.pk == bindparam("pk"))


def add(tx: Transaction, name: str, scheme: Scheme, **columns: Any) -> int:
    study_pk = STUDIES.add(tx, name=name, scheme=scheme.to_json(), **columns)
    tx.execute(insert(codes), [{"study_pk": study_pk, "code": code} for code in scheme.raw_codes])
    return study_pk


def named(tx: Transaction, name: str) -> Row | None:
    """The study of this name, visible or not."""
    return STUDIES.first(tx, name=name)


def get(tx: Transaction, study_pk: int) -> Row | None:
    return tx.execute(_BY_PK, {"pk": study_pk}).mappings().first()


def has_ratings_or_labels(tx: Transaction, study_pk: int, arm: Arm) -> bool:
    rated = exists().where(
        ratings.c.comment_pk == comments.c.pk, ratings.c.arm == arm, eligible(ratings, study_pk)
    )
    labelled = exists().where(
        given_labels.c.comment_pk == comments.c.pk,
        given_labels.c.arm == arm,
        committed(given_labels),
    )
    query = select(comments.c.pk).where(comments_to_rate(study_pk), rated | labelled).limit(1)
    return tx.execute(query).first() is not None


def size(tx: Transaction, study_pk: int) -> dict[str, int]:
    """How many `comments` there are to rate, and how many `ratings` of them count."""
    to_rate = select(func.count()).select_from(comments).where(comments_to_rate(study_pk))
    rated = to_rate.join(ratings).where(counted_ratings(study_pk))
    return {"comments": tx.execute(to_rate).scalar_one(), "ratings": tx.execute(rated).scalar_one()}


def finished_run_configs(tx: Transaction, study_pk: int) -> list[dict[str, Any]]:
    finished = (runs.c.study_pk == study_pk, runs.c.finished_at.is_not(None))
    return list(tx.scalars(select(runs.c.config).where(*finished)))
