"""Deleting a study in short transactions, so that other studies' annotators do not wait for it."""

from sqlalchemy import delete, exists, select, update

from cctk.store.database import Transaction
from cctk.store.tables.annotation import browsers, enrolments, invites
from cctk.store.tables.jobs import jobs
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.runs import runs
from cctk.store.tables.studies import comments, imports, studies

# A name with a line break is one that no user can give.
_DELETED = "deleted\n"


def begin(tx: Transaction, study_pk: int) -> None:
    """Free the study's name and cut every way to it. From here on it counts as deleted."""
    hide = update(studies).where(studies.c.pk == study_pk)
    tx.execute(hide.values(visible=False, name=f"{_DELETED}{study_pk}"))
    tx.execute(update(imports).where(imports.c.study_pk == study_pk).values(heartbeat_at=None))
    for table in (runs, jobs, invites):
        tx.execute(delete(table).where(table.c.study_pk == study_pk))
    people = select(annotators.c.pk).where(annotators.c.study_pk == study_pk)
    for table in (browsers, enrolments):
        tx.execute(delete(table).where(table.c.annotator_pk.in_(people)))


def begun(tx: Transaction) -> list[int]:
    """The deleted studies that still have rows."""
    return list(tx.scalars(select(studies.c.pk).where(studies.c.name.startswith(_DELETED))))


def is_begun(name: str) -> bool:
    return name.startswith(_DELETED)


def remove_some(tx: Transaction, study_pk: int, count: int) -> bool:
    """Delete about `count` rows of a deleted study. False when those were its last."""
    own = select(ratings.c.pk).where(ratings.c.study_pk == study_pk).limit(count)
    left = count - tx.execute(delete(ratings).where(ratings.c.pk.in_(own))).rowcount
    if not left:
        return True
    some = select(comments.c.pk).where(comments.c.study_pk == study_pk).limit(left)
    pks = list(tx.scalars(some))
    tx.execute(update(comments).where(comments.c.parent_pk.in_(pks)).values(parent_pk=None))
    tx.execute(delete(comments).where(comments.c.pk.in_(pks)))
    if len(pks) == left:
        return True
    tx.execute(delete(studies).where(studies.c.pk == study_pk))
    return False


def is_gone(tx: Transaction, study_pk: int, run_key: str | None = None) -> bool:
    """Whether the study has been deleted or, given a key, that run of it."""
    if run_key is None:
        found = exists().where(studies.c.pk == study_pk, ~studies.c.name.startswith(_DELETED))
    else:
        found = exists().where(runs.c.study_pk == study_pk, runs.c.key == run_key)
    return not tx.scalar(select(found))
