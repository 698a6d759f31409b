"""Copying all of one study's rows out and in, led by the schema alone.

A table is archived when it belongs to a study through foreign keys. A table or column that is
marked `secret` or `transient` in its `info` is not.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import pyarrow as pa
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Executable,
    Table,
    Text,
    and_,
    bindparam,
    cast,
    select,
    update,
)
from sqlalchemy.exc import DataError, IntegrityError

from cctk.store import bulk
from cctk.store.counted import committed
from cctk.store.database import Transaction
from cctk.store.tables import metadata
from cctk.store.tables.jobs import jobs
from cctk.store.tables.studies import codes, imports, studies

_BATCH_ROWS = 20_000
_ARROW = {
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    str: pa.large_string(),
    bytes: pa.large_binary(),
}


class UnsoundError(ValueError):
    """The rows do not fit the schema, or each other."""


def is_left_out(item: Table | Column[Any]) -> bool:
    return item is jobs or bool(item.info.get("secret") or item.info.get("transient"))


@cache
def archived_tables() -> dict[str, Table]:
    """By name, each after those that it refers to."""
    found = {studies.name: studies}
    for table in metadata.sorted_tables:
        if not is_left_out(table) and _owner(table, found) is not None:
            found[table.name] = table
    return found


def dump(
    tx: Transaction, study_pk: int
) -> Iterator[tuple[str, pa.Schema, Iterator[pa.RecordBatch]]]:
    for name, table in archived_tables().items():
        columns = [cast(c, Text).label(c.name) if _is_json(c) else c for c in _kept(table)]
        query = select(*columns).where(belongs(table, study_pk)).order_by(*table.primary_key)
        yield name, _schema(table), _batches(tx, query, _schema(table))


def study_columns(batch: pa.RecordBatch) -> dict[str, Any]:
    """The values of the archived study's own row."""
    row = {name: cells[0] for name, cells in _checked(studies, batch).items()}
    return {name: json.loads(v) if _is_json(studies.c[name]) else v for name, v in row.items()}


class Loader:
    """Inserts archived rows into a new study, with new keys in place of the archive's."""

    def __init__(self, old_study_pk: int, study_pk: int) -> None:
        self._pks: dict[Table, dict[int, int]] = {studies: {old_study_pk: study_pk}}
        self._links: list[tuple[Column[Any], list[int], list[int | None]]] = []

    @staticmethod
    def order() -> list[str]:
        """The tables to `insert`. The study's row and its codes come with the study."""
        return [name for name in archived_tables() if name not in (studies.name, codes.name)]

    def insert(self, tx: Transaction, name: str, batch: pa.RecordBatch) -> None:
        table = archived_tables()[name]
        columns = _checked(table, batch)
        if "pk" in table.c:
            new = bulk.unused_pks(tx, table, len(batch))
            self._pks.setdefault(table, {}).update(zip(columns["pk"], new, strict=True))
            columns["pk"] = new
        for column in table.c:
            referred = _referred_table(column)
            if referred is table and column.name in columns:
                # Linked afterwards, since the row that it names may come later.
                self._links.append((column, columns["pk"], columns.pop(column.name)))
            elif referred is not None and column.name in columns:
                columns[column.name] = self._new_keys(referred, columns[column.name])
        if table is imports:
            columns["committed"] = [True] * len(batch)
        try:
            bulk.insert_rows(tx, table, columns)
        except (IntegrityError, DataError) as error:
            raise UnsoundError(f"{name}: {error.orig}") from error

    @property
    def has_links(self) -> bool:
        return bool(self._links)

    def link_some(self, tx: Transaction) -> None:
        """Set one batch of the keys that name a row of their own table."""
        column, pks, old = self._links.pop()
        pairs = zip(pks, self._new_keys(column.table, old), strict=True)
        if rows := [{"at": pk, column.name: key} for pk, key in pairs if key is not None]:
            tx.execute(update(column.table).where(column.table.c.pk == bindparam("at")), rows)

    def _new_keys(self, table: Table, old: list[int | None]) -> list[int | None]:
        known = self._pks.get(table, {})
        try:
            return [None if key is None else known[key] for key in old]
        except KeyError:
            raise UnsoundError(f"a row names one of the {table.name} that is missing") from None


def _batches(tx: Transaction, query: Executable, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for rows in tx.execute(query.execution_options(yield_per=_BATCH_ROWS)).partitions():
        yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)


def _checked(table: Table, batch: pa.RecordBatch) -> dict[str, list[Any]]:
    """Plain values of the right types. A column that an older release lacked is absent."""
    schema = _schema(table)
    if unknown := set(batch.schema.names) - set(schema.names):
        raise UnsoundError(f"{table.name} has columns that this release does not know: {unknown}")
    if missing := {column.name for column in table.primary_key} - set(batch.schema.names):
        raise UnsoundError(f"{table.name} lacks {missing}")
    columns = {n: batch[n].cast(schema.field(n).type).to_pylist() for n in batch.schema.names}
    for name, cells in columns.items():
        if _is_json(table.c[name]):
            for cell in set(cells) - {None}:
                json.loads(cell)
    return columns


def _kept(table: Table) -> list[Column[Any]]:
    archived = (None, *archived_tables().values())
    return [c for c in table.c if not is_left_out(c) and _referred_table(c) in archived]


def _schema(table: Table) -> pa.Schema:
    kinds = {c.name: str if _is_json(c) else c.type.python_type for c in _kept(table)}
    return pa.schema({name: _ARROW[kind] for name, kind in kinds.items()})


def _is_json(column: Column[Any]) -> bool:
    return isinstance(column.type, JSON)


def _referred_table(column: Column[Any]) -> Table | None:
    """The table whose `pk` the column holds, directly or by way of another table."""
    for key in column.foreign_keys:
        if key.column.name == "pk":
            return key.column.table
        if (further := _referred_table(key.column)) is not None:
            return further
    return None


def _owner(table: Table, among: dict[str, Table]) -> Column[Any] | None:
    """The required foreign key that ties each row to a study: a direct one, if there is one."""
    owners = [c for c in table.c if not c.nullable and _referred_table(c) in among.values()]
    return min(owners, key=lambda column: _referred_table(column) is not studies, default=None)


def belongs(table: Table, study_pk: int) -> ColumnElement[bool]:
    column = _owner(table, archived_tables())
    owner = None if column is None else _referred_table(column)
    if column is None or owner is None:
        return studies.c.pk == study_pk
    owned = column.in_(select(owner.c.pk).where(belongs(owner, study_pk)))
    if table is imports:
        return and_(owned, imports.c.committed)
    return and_(owned, committed(table)) if "import_pk" in table.c else owned
