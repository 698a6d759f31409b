"""The plain statements that every table needs, so that its module holds only its real queries."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, LargeBinary, Table, delete, insert, select, update

from cctk.store.database import Row, Transaction


class Rows:
    """A table's rows, or those with the `fixed` values. Keywords pick rows by their columns."""

    def __init__(self, table: Table, **fixed: Any) -> None:
        self._table, self._fixed = table, fixed
        light = (column for column in table.c if not isinstance(column.type, LargeBinary))
        self._listed = select(*light).filter_by(**fixed).order_by(*table.primary_key)

    def add(self, tx: Transaction, **columns: Any) -> Any:
        """Gives the first column of the new row's key."""
        added = insert(self._table).values(**self._fixed, **columns)
        return tx.scalar(added.returning(*self._table.primary_key))

    def find(self, tx: Transaction, *conditions: ColumnElement[bool], **equal: Any) -> list[Row]:
        """In the order of their keys, and without the columns that hold packed bytes."""
        return list(tx.execute(self._listed.where(*conditions).filter_by(**equal)).mappings())

    def first(self, tx: Transaction, **equal: Any) -> Row | None:
        return next(iter(self.find(tx, **equal)), None)

    def among(self, tx: Transaction, pks: Collection[int]) -> list[Row]:
        """The rows whose key begins with one of these."""
        return self.find(tx, self._table.primary_key.columns[0].in_(pks))

    def change(self, tx: Transaction, pk: int, only_if: Row | None = None, **columns: Any) -> bool:
        """False if the row is gone, or no longer has the values of `only_if`."""
        row = update(self._table).filter_by(pk=pk, **(only_if or {}))
        return bool(tx.execute(row.values(**columns)).rowcount)

    def remove(self, tx: Transaction, **equal: Any) -> bool:
        """False if there was none."""
        return bool(tx.execute(delete(self._table).filter_by(**self._fixed, **equal)).rowcount)
