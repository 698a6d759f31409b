"""Connections and transactions, the same on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Engine, Executable, create_engine, event, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from cctk.errors import InputError, StorageError, UnavailableError
from cctk.store.tables.studies import studies

if TYPE_CHECKING:
    import pandas as pd

Transaction = Connection
"""Services pass it to the store's functions, and never call its methods."""

Row = Mapping[Any, Any]

_BUSY_SECONDS = 30


class Database:
    """A pool of connections. Transactions are short, and one that writes never nests."""

    def __init__(self, url: str | URL) -> None:
        try:
            parsed = make_url(url)
        except (ArgumentError, ValueError) as error:
            raise InputError(
                "CCTK_DATABASE_URL is not a database address. "
                "Write it as postgresql://user:password@host/database."
            ) from error
        if parsed.get_backend_name() not in ("sqlite", "postgresql"):
            raise InputError("CCTK_DATABASE_URL must start with postgresql:// or sqlite:///.")
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self.name = parsed.render_as_string(hide_password=True)
        try:
            self.engine = create_engine(
                parsed,
                pool_size=8,
                max_overflow=32,
                pool_pre_ping=not self.is_sqlite,
                hide_parameters=True,
            )
        except ModuleNotFoundError as error:
            raise UnavailableError(
                'PostgreSQL needs its driver. Install it with: pip install "psycopg[binary]"'
            ) from error
        # Threads queue here rather than in SQLite's busy handler, which sleeps and starves some.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        self._writing = self.engine
        if self.is_sqlite:
            # A connection drops its page cache when another has written, so one does all writing.
            self._writing = create_engine(parsed, pool_size=1, hide_parameters=True)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self._writing, "connect", _configure_sqlite)
            event.listen(self._writing, "connect", _configure_writer)

    @classmethod
    def in_file(cls, path: Path) -> "Database":
        return cls(URL.create("sqlite", database=str(path)))

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view of the database, which holds up no writer."""
        with self._connect(self.engine) as tx:
            if self.is_sqlite:
                tx.exec_driver_sql("BEGIN")
            else:
                tx.execution_options(isolation_level="REPEATABLE READ")
            yield tx

    @contextmanager
    def write(self, *, one_statement: bool = False) -> Iterator[Transaction]:
        """All of the block's changes are on disk when it ends, or none are.

        For `one_statement`, SQLite takes and frees its lock within that one call, so other
        processes never wait while this one's threads take turns at Python.
        """
        with self._writer, self._connect(self._writing) as tx:
            if self.is_sqlite and not one_statement:
                tx.exec_driver_sql("BEGIN IMMEDIATE")
            yield tx
            try:
                tx.commit()
            except DatabaseError:
                tx.invalidate()  # SQLite stays in a transaction whose commit it refused.
                raise

    @contextmanager
    def locked(self, study_pk: int) -> Iterator[Transaction]:
        """A write that no other `locked` block of the study overlaps, in any process."""
        with self.write() as tx:
            if not self.is_sqlite:
                # FOR NO KEY UPDATE: an import's foreign keys to the study need not wait for it.
                study = select(studies.c.pk).where(studies.c.pk == study_pk)
                tx.execute(study.with_for_update(key_share=True))
            yield tx

    def is_damaged(self) -> bool:
        """Whether SQLite finds its file corrupt, or a row whose owner is missing.

        This reads the whole file.
        """
        if not self.is_sqlite:
            return False
        try:
            with self.engine.connect() as connection:
                if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
                    return True
                return connection.exec_driver_sql("PRAGMA foreign_key_check").first() is not None
        except DatabaseError as error:
            if _is_damage(error):
                return True
            raise self._failure(error) from error

    def checkpoint(self) -> None:
        """Copy SQLite's log into its file, so that a commit seldom has to. It holds up nobody."""
        if self.is_sqlite:
            with self._connect(self.engine) as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    def purge(self) -> None:
        """Write SQLite's file afresh and empty its log, where deleted rows linger."""
        if not self.is_sqlite:
            return
        with self._writer, self._connect(self._writing) as connection:
            connection.exec_driver_sql("VACUUM")
            deadline = time.monotonic() + _BUSY_SECONDS
            # SQLite waits for readers, but answers "busy" at once during another checkpoint.
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise StorageError(
                        f"The rows are deleted, but a long read of {self.name} keeps traces of "
                        "them in its log. The next command, or the app's next start, clears those."
                    )
                time.sleep(0.05)

    def close(self) -> None:
        self.engine.dispose()
        self._writing.dispose()

    @contextmanager
    def _connect(self, engine: Engine) -> Iterator[Connection]:
        try:
            with engine.connect() as connection:
                yield connection
        except DatabaseError as error:
            if _is_damage(error):
                raise StorageError(
                    f"The database {self.name} is damaged: {error.orig}. "
                    "Bring back a backup (cctk restore FILE)."
                ) from error
            if not isinstance(error, OperationalError):
                raise  # A broken constraint or a wrong query, and not the database's condition.
            raise self._failure(error) from error

    def _failure(self, error: DatabaseError) -> StorageError:
        return StorageError(
            f"The database {self.name} failed: {str(error.orig).strip()}. Nothing was "
            "changed. Check that it can be reached and that its disk has room, then try again."
        )


def frame(tx: Transaction, query: Executable) -> "pd.DataFrame":
    """The query's rows as a table."""
    import pandas as pd  # Opening a workspace does without it.

    result = tx.execute(query)
    return pd.DataFrame.from_records(result.fetchall(), columns=list(result.keys()))


def _is_damage(error: DatabaseError) -> bool:
    return getattr(error.orig, "sqlite_errorname", "").startswith(
        ("SQLITE_CORRUPT", "SQLITE_NOTADB")
    )


def _configure_writer(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA cache_size = -16384")  # In KiB.
    connection.execute("PRAGMA wal_autocheckpoint = 8000")  # In pages.


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # We say BEGIN ourselves, to choose its kind.
    connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA secure_delete = ON")  # An erased person leaves no trace.
