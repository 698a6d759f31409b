"""What a table says of whole comments: their given labels and levels, and models' scores."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from cctk.formats import values
from cctk.formats.faults import Faults
from cctk.formats.ratings import graded
from cctk.formats.ratings.codes import beside
from cctk.formats.ratings.row_arms import Arms
from cctk.formats.roles import of_kind
from cctk.formats.table import Table
from cctk.formats.values import Meanings


def label_reader(table: Table, meanings: Meanings) -> Callable[[str], int | None]:
    return partial(meanings.label, recoded=not (table.has_ratings or table.of_kind("level")))


def labels(
    table: Table,
    rows: pd.DataFrame,
    meanings: Meanings,
    arms: Arms,
    is_one_row_a_rating: bool,
    faults: Faults,
) -> list[pd.DataFrame]:
    def parsed(column: str | None, read: Callable[[str], int | None]) -> pd.Series:
        if column is None:
            return pd.Series(None, table.cells.index, dtype=object)
        return faults.parse(table.sheet, column, table.cells[column], read)

    verdicts, levels = (
        {arm: column for column, arm in of_kind(table.roles, kind).items()}
        for kind in ("label", "level")
    )
    found = []
    for arm, column in (levels | verdicts).items():
        # Features that name no arm are the rating's, where their row has one.
        has_features = bool(arm) or not is_one_row_a_rating
        kind = f"feature_{arm}".rstrip("_")
        given = rows[["comment_id"]].assign(
            label=parsed(verdicts.get(arm), label_reader(table, meanings)),
            level=parsed(levels.get(arm), partial(meanings.code, scale="codes")),
            features=graded.marked(table, kind, meanings.scheme, faults) if has_features else "",
            row=rows.index,
        )
        given = graded.reconciled(table.sheet, given, meanings.scheme, column)
        found.append(arms.give(given, arm, column))
    if table.of_kind("feature") and not (is_one_row_a_rating or "" in levels | verdicts):
        table.sheet.warnings.append(
            f"{table.name}: the features were left out, because their rows have neither "
            "one rating nor a level. Put each rating in a row of its own, or add a level."
        )
    return found


def scores(table: Table, rows: pd.DataFrame, faults: Faults) -> list[pd.DataFrame]:
    found = []
    for column, name in of_kind(table.roles, "score").items():
        cells = faults.parse(table.sheet, column, table.cells[column], values.score)
        found.append(beside(cells.dropna(), "score", rows["comment_id"]).assign(name=name))
    return found
