"""Staging an import, committing it or throwing it away, and reading what it is compared with."""

import json
import time
from typing import Any

import pandas as pd
import pyarrow as pa
from sqlalchemy import (
    Column,
    Executable,
    Label,
    Text,
    bindparam,
    cast,
    delete,
    func,
    or_,
    select,
    update,
)

from cctk.store import bulk
from cctk.store.counted import committed
from cctk.store.database import Transaction
from cctk.store.rows import Rows
from cctk.store.tables.annotation import enrolments
from cctk.store.tables.columns import metadata
from cctk.store.tables.ratings import annotator_attributes, annotators, given_labels, ratings
from cctk.store.tables.studies import comments, imported_scores, imports, studies

IMPORTS = Rows(imports)
_PART_ROWS = 5_000


def beat(tx: Transaction, import_pk: int) -> bool:
    """Store the import's heartbeat. False if the import has been given up."""
    alive = update(imports).where(imports.c.pk == import_pk, imports.c.heartbeat_at.is_not(None))
    return bool(tx.execute(alive.values(heartbeat_at=time.time())).rowcount)


def abandoned(tx: Transaction, silent_since: float, study_name: str | None) -> list[int]:
    """Unfinished imports that have gone silent, and all those of the named study."""
    silent = func.coalesce(imports.c.heartbeat_at, 0) < silent_since
    query = select(imports.c.pk).join(studies).where(~imports.c.committed)
    return list(tx.scalars(query.where(or_(silent, studies.c.name == study_name))))


def give_up(tx: Transaction, import_pk: int) -> int | None:
    """Stop an unfinished import from ever committing. Gives its study, if there was one to stop."""
    unfinished = update(imports).where(imports.c.pk == import_pk, ~imports.c.committed)
    return tx.scalar(unfinished.values(heartbeat_at=None).returning(imports.c.study_pk))


def discard_some(tx: Transaction, study_pk: int, import_pk: int, count: int) -> bool:
    """Delete some of an import's ratings. False when there were none left."""
    staged = select(ratings.c.pk).where(
        ratings.c.study_pk == study_pk, ratings.c.import_pk == import_pk
    )
    newest = staged.order_by(ratings.c.pk.desc()).limit(count)
    return bool(tx.execute(delete(ratings).where(ratings.c.pk.in_(newest))).rowcount)


def discard(tx: Transaction, study_pk: int, import_pk: int) -> None:
    """Delete an import with the rest of its rows, and the study if it was to make it."""
    tx.execute(delete(imports).where(imports.c.pk == import_pk))
    tx.execute(delete(studies).where(studies.c.pk == study_pk, ~studies.c.visible))


def stage(tx: Transaction, table: str, columns: bulk.Columns, **constants: Any) -> None:
    bulk.insert_rows(tx, metadata.tables[table], columns, **constants)


def change_comments(tx: Transaction, pks: list[int], columns: bulk.Columns) -> None:
    if "extra" in columns:
        columns = {**columns, "extra": [json.loads(cell or "null") for cell in columns["extra"]]}
    names = ["at", *columns]
    rows = [dict(zip(names, row, strict=True)) for row in zip(pks, *columns.values(), strict=True)]
    if rows:
        tx.execute(update(comments).where(comments.c.pk == bindparam("at")), rows)


def comment_pks(tx: Transaction, study_pk: int) -> pd.Series:
    """Every comment's `pk` by its id, staged ones included."""
    query = select(comments.c.comment_id, comments.c.pk).where(comments.c.study_pk == study_pk)
    return _in_parts(tx, query).set_index("comment_id")["pk"]


def annotator_pks(tx: Transaction, study_pk: int) -> pd.Series:
    query = select(annotators.c.name, annotators.c.pk).where(annotators.c.study_pk == study_pk)
    return _in_parts(tx, query).set_index("name")["pk"]


def stored(tx: Transaction, study_pk: int) -> dict[str, pd.DataFrame]:
    """The tables of a batch, and `annotators`, as the study holds them, by users' ids."""
    parents, own = comments.alias("parents"), comments.c.study_pk == study_pk
    person = annotators.c.name.label("annotator")
    queries = {
        "comments": select(
            *comments.c["comment_id", "text", "title", "is_target"],
            func.coalesce(parents.c.comment_id, "").label("parent_id"),
            func.coalesce(parents.c.text, "").label("parent"),
            _text(comments.c.extra),
        )
        .outerjoin_from(comments, parents, comments.c.parent_pk == parents.c.pk)
        .where(own, committed(comments)),
        "ratings": select(
            comments.c.comment_id,
            *ratings.c["arm", "code"],
            func.coalesce(annotators.c.name, "").label("annotator"),
            func.coalesce(ratings.c.position, -1).label("position"),
            _text(ratings.c.features),
        )
        .join_from(ratings, comments, ratings.c.comment_pk == comments.c.pk)
        .outerjoin(annotators, ratings.c.annotator_pk == annotators.c.pk)
        .where(own, committed(ratings)),
        "labels": select(
            comments.c.comment_id,
            *given_labels.c["arm", "label"],
            *map(_text, given_labels.c["level", "features"]),
        )
        .join_from(given_labels, comments)
        .where(own, given_labels.c.source == "import", committed(given_labels)),
        "scores": select(
            comments.c.comment_id, imported_scores.c.name, imported_scores.c.value.label("score")
        )
        .join_from(imported_scores, comments)
        .where(own, committed(imported_scores)),
        "attributes": select(person, *annotator_attributes.c["name", "value"])
        .join_from(annotator_attributes, annotators)
        .where(annotators.c.study_pk == study_pk, committed(annotator_attributes)),
        "annotators": select(
            person, *annotators.c["arm", "source"], _text(enrolments.c.prolific_pid)
        )
        .outerjoin_from(annotators, enrolments)
        .where(annotators.c.study_pk == study_pk, committed(annotators)),
    }
    return {name: _in_parts(tx, query) for name, query in queries.items()}


def _text(column: Column[Any]) -> Label[str]:
    return func.coalesce(cast(column, Text), "").label(column.name)


def _in_parts(tx: Transaction, query: Executable) -> pd.DataFrame:
    """Read in parts: a million rows as Python objects would take half a gigabyte."""
    with tx.execute(query) as result:
        names, parts = list(result.keys()), []
        cursor: Any = result.cursor
        while rows := cursor.fetchmany(_PART_ROWS):
            parts.append(pa.table(list(zip(*rows, strict=True)), names=names))
    return pa.concat_tables(parts).to_pandas() if parts else pd.DataFrame(columns=names)
