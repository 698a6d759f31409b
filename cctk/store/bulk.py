"""Writing many rows at once, straight through the driver."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from sqlalchemy import Table, func, select
from sqlalchemy.exc import DBAPIError

from cctk.store.database import Transaction

_VALUES_A_STATEMENT = 8_000

Columns = Mapping[str, Sequence[Any]]
"""Equally long lists of plain values, by column. JSON is text already, and null is None."""


def insert_rows(tx: Transaction, table: Table, columns: Columns, **constants: Any) -> None:
    """Columns that are not given get their defaults."""
    for column in table.columns:
        default: Any = column.default
        if default is not None and column.name not in columns:
            value = default.arg(None) if default.is_callable else default.arg
            constants.setdefault(column.name, value)
    names = [f'"{name}"' for name in (*constants, *columns)]
    destination = f'"{table.name}" ({", ".join(names)})'
    write = _insert if tx.dialect.name == "sqlite" else _copy
    write(tx, destination, tuple(constants.values()), columns)


def _insert(
    tx: Transaction, destination: str, constants: tuple[Any, ...], columns: Columns
) -> None:
    """Each statement inserts many rows and binds the constants once, since binding is slow."""
    rows = zip(*columns.values(), strict=True)
    start = f"INSERT INTO {destination} SELECT {'?, ' * len(constants)}* FROM"
    marks = f"({', '.join('?' * len(columns))})"
    while part := list(islice(rows, _VALUES_A_STATEMENT // len(columns))):
        statement = f"{start} (VALUES {', '.join([marks] * len(part))})"
        tx.exec_driver_sql(statement, (*constants, *chain.from_iterable(part)))


def _copy(tx: Transaction, destination: str, constants: tuple[Any, ...], columns: Columns) -> None:
    driver: Any = tx.dialect.loaded_dbapi
    cursor: Any = tx.connection.cursor()
    statement = f"COPY {destination} FROM STDIN"
    try:
        with cursor, cursor.copy(statement) as copy:
            for row in zip(*columns.values(), strict=True):
                copy.write_row(constants + row)
    except driver.Error as error:
        raise DBAPIError.instance(statement, None, error, driver.Error) from error


def unused_pks(tx: Transaction, table: Table, count: int) -> list[int]:
    """Keys for rows that this transaction will insert, rising, and never given out before."""
    if tx.dialect.name != "sqlite":
        following = func.nextval(func.pg_get_serial_sequence(table.name, "pk"))
        return sorted(tx.scalars(select(following).select_from(func.generate_series(1, count))))
    highest = tx.scalar(select(func.max(table.c.pk))) or 0
    given = tx.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = ?", (table.name,))
    first = max(highest, given.scalar() or 0) + 1
    return list(range(first, first + count))
