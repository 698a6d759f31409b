"""The arm of each row of a table."""

import pandas as pd

from cctk.formats.faults import Faults
from cctk.formats.table import Table
from cctk.formats.values import Meanings
from cctk.schemes.scheme import ARMS


class Arms:
    def __init__(self, table: Table, meanings: Meanings, faults: Faults) -> None:
        self._table, self._faults = table, faults
        given, usual, column = table.arm, meanings.scheme.defaults.arms, table.column("arm")
        if len(usual) == 1 and not column:
            given = given or usual[0]
        self.by_row = pd.Series(given or "", index=table.cells.index, dtype="str")
        """Empty where nothing names one."""
        if column:
            cells, before = table.cells[column], faults.count
            named = faults.parse(table.sheet, column, cells, meanings.arm)
            if given:
                cause = f"it is not {given}, the arm given for the file. Leave that out (--arm)."
                faults.at(table.sheet, cells.index[named.notna() & (named != given)], column, cause)
            # A cell that was reported as wrong should not be reported as empty too.
            otherwise = given or (ARMS[0] if faults.count > before else "")
            self.by_row = named.fillna(otherwise).astype("str")

    def give(self, found: pd.DataFrame, arm: str, column: str) -> pd.DataFrame:
        """What was found in a column, in the column's own `arm` or else in its row's."""
        found = found.assign(arm=arm or self.by_row.reindex(found["row"]).array)
        unnamed = pd.Index(found.loc[found["arm"] == "", "row"].unique())
        cause = f"it is empty. Write {' or '.join(ARMS)}."
        self._faults.at(self._table.sheet, unnamed, self._table.column("arm") or column, cause)
        return found
