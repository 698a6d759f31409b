"""Ratings that come counted: the votes for each code, or the toxic part of all raters."""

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
        return _toxic_or_not(table, faults)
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


def _toxic_or_not(table: Table, faults: Faults) -> pd.DataFrame:
    parts, of = table.of_kind("share", "count"), table.column("raters")
    column = table.column("share") or table.column("count:toxic")
    if column is None or of is None or len(parts) > 1 or table.of_kind("annotator"):
        raise InputError(
            f"{table.name}: a number of raters goes with the share or the count who said toxic, "
            "and with no annotator. Name both columns (--map raters=COLUMN, and --map "
            "share=COLUMN or --map count:toxic=COLUMN)."
        )
    kind, read = ("share", values.share) if table.column("share") else ("count", values.count)
    part = faults.parse(table.sheet, column, table.cells[column], read).astype("float64")
    before = faults.count
    raters = _whole(table, of, faults)
    if faults.count == before:
        cause = f"the row has a {kind} and no raters. Fill it in, or empty the {kind}."
        faults.at(table.sheet, part.index[(part >= 0) & raters.isna()], of, cause)
    if kind == "share":
        toxic = (part * raters).round()
        is_off = ((part * raters - toxic).abs() > _ROUNDING * raters) | ((part > 0) & (raters == 0))
        cause = f'no whole number of the raters in "{of}" makes this share. Check both columns.'
    else:
        toxic, is_off = part, (part > raters) | (part.isna() & (raters > 0))
        cause = f'it must be from 0 to the number of raters in "{of}". Check both columns.'
    faults.at(table.sheet, part.index[is_off], column, cause)
    counts = pd.DataFrame({"no": raters - toxic, "yes": toxic})
    return counts.fillna(0).clip(lower=0).astype("int64")


def _whole(table: Table, column: str, faults: Faults) -> pd.Series:
    return faults.parse(table.sheet, column, table.cells[column], values.count).astype("float64")
