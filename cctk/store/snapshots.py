"""Copying a whole database to a SQLite file and back, whatever its schema's revision."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import JSON, MetaData, Table, delete, func, insert, select

from cctk.errors import StorageError, UnavailableError
from cctk.store import migrations
from cctk.store.database import Database, Transaction

_BATCH = 5000


def save(database: Database, path: Path) -> None:
    """Write the database as it is at one moment, and check the copy. Writers carry on meanwhile."""
    _write(database, path)
    with closing(Database.in_file(path)) as snapshot:
        if snapshot.is_damaged():
            raise StorageError(
                f"The database {database.name} is damaged, so no backup was written, and earlier "
                "ones are as they were. Bring back the last one (cctk restore FILE)."
            )


def _write(database: Database, path: Path) -> None:
    if database.is_sqlite:
        with database.read() as tx, closing(sqlite3.connect(path)) as copy:
            try:
                tx.connection.driver_connection.backup(copy)  # type: ignore[union-attr]
            except sqlite3.Error as error:
                raise UnavailableError(
                    f"The database could not be copied: {error}. Make room on the disk."
                ) from error
        return
    with database.read() as source, closing(Database.in_file(path)) as snapshot:
        migrations.upgrade(snapshot, migrations.revision(source) or "base")
        with snapshot.write() as destination:
            _copy(source, destination)


def load(database: Database, snapshot: Database) -> None:
    """Replace every row with those of a snapshot of the same revision, in one transaction."""
    with snapshot.read() as source, database.write() as destination:
        tables = _tables(destination)
        for table in reversed(tables):
            destination.execute(delete(table))
        _copy(source, destination)
        if not database.is_sqlite:
            for table in (table for table in tables if "pk" in table.c):
                sequence = func.pg_get_serial_sequence(table.name, "pk")
                destination.execute(select(func.setval(sequence, func.max(table.c.pk))))


def _copy(source: Transaction, destination: Transaction) -> None:
    sources = {table.name: table for table in _tables(source)}
    for table in _tables(destination):
        query = select(sources[table.name]).execution_options(yield_per=_BATCH)
        for rows in source.execute(query).mappings().partitions():
            destination.execute(insert(table), list(map(dict, rows)))


def _tables(tx: Transaction) -> list[Table]:
    """The tables as the database itself describes them, owners first."""
    metadata = MetaData()
    metadata.reflect(tx)
    tables = [table for table in metadata.sorted_tables if table.name != "alembic_version"]
    for column in (column for table in tables for column in table.c):
        if isinstance(column.type, JSON):
            column.type.none_as_null = column.nullable is True
    return tables
