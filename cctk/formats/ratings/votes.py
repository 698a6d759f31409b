"""Ratings that come counted: the votes for each code, or a toxic share with its raters."""

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits, values
from cctk.formats.faults import Faults
from cctk.formats.roles import of_kind
from cctk.formats.table import Table

_ROUNDING = 0.0051  # A share may be saved with two decimals.


def read(table: Table, faults: Faults) -> pd.DataFrame:
    """For each row, how many gave each value. The values are the columns, and may repeat."""
    if table.of_kind("share", "raters"):
        return _from_share(table, faults)
    named = of_kind(table.roles, "count")
    counts = pd.DataFrame({column: _whole(table, column, faults) for column in named})
    counts = counts.fillna(0).astype("int64").set_axis(list(named.values()), axis=1)
    if people := table.column("annotator"):
        cause = "one annotator has several votes in this row. Leave one, or leave out the column."
        faults.at(table.sheet, counts.index[counts.sum(axis=1) > 1], people, cause)
    return counts


def items(table: Table, counts: pd.DataFrame) -> pd.Series:
    """One vote's value in each entry, under its row's number."""
    times = counts.to_numpy()
    limits.check(table.name, int(times.sum()), limits.MAX_RATINGS, "ratings")
    rows, columns = np.divmod(np.repeat(np.arange(times.size), times.ravel()), times.shape[1])
    return pd.Series(pd.array(list(counts.columns), "str").take(columns), counts.index[rows])


def _from_share(table: Table, faults: Faults) -> pd.DataFrame:
    column, of = table.column("share"), table.column("raters")
    if column is None or of is None or table.of_kind("annotator"):
        raise InputError(
            f"{table.name}: a toxic share needs its number of raters, and no annotator. Name "
            "both columns (--map share=COLUMN --map raters=COLUMN)."
        )
    share = faults.parse(table.sheet, column, table.cells[column], values.share).astype("float64")
    before = faults.count
    raters = _whole(table, of, faults)
    if faults.count == before:
        cause = "the row has a share and no raters. Fill it in, or empty the share."
        faults.at(table.sheet, share.index[(share >= 0) & raters.isna()], of, cause)
    toxic = (share * raters).round()
    is_off = ((share * raters - toxic).abs() > _ROUNDING * raters) | ((share > 0) & (raters == 0))
    cause = f'no whole number of the raters in "{of}" makes this share. Check both columns.'
    faults.at(table.sheet, share.index[is_off], column, cause)
    return pd.DataFrame({"no": raters - toxic, "yes": toxic}).fillna(0).astype("int64")


def _whole(table: Table, column: str, faults: Faults) -> pd.Series:
    return faults.parse(table.sheet, column, table.cells[column], values.count).astype("float64")
