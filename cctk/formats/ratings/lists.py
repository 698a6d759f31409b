"""Cells that list several ratings, or the several people who gave them."""

import re

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits, values
from cctk.formats.faults import Faults
from cctk.formats.sheet import plain_name
from cctk.formats.table import Table
from cctk.formats.values import Meanings

_DECIMAL_COMMA = re.compile(r"-?\d,0+|0,\d*5|0,\d\d+")
_MOST_ANSWERS = 7


def holds_lists(table: Table, column: str, meanings: Meanings) -> bool:
    cells = [cell.strip() for cell in table.cells[column].unique()]
    if any(cell.startswith(("[", "(")) for cell in cells):
        return True
    several = [cell for cell in cells if len(values.split(cell)) > 1]
    # A code's name may hold a comma.
    several = [c for c in several if not (isinstance(values.key(c), str) and meanings.is_code(c))]
    if not several or _are_phrases(several, meanings):
        return False
    if not all(map(_DECIMAL_COMMA.fullmatch, several)):
        return True
    may_be_lists = plain_name(column).endswith(("codes", "ratings")) or _lists_people(table) is True
    return may_be_lists and _are_pairs(table, column, several, meanings)


def items(table: Table, column: str, faults: Faults) -> pd.Series:
    """One rating's text in each entry, under its row's number."""
    lists = faults.parse(table.sheet, column, table.cells[column], values.split)
    limits.check(table.name, lists.map(len).sum(), limits.MAX_RATINGS, "ratings")
    return lists.explode().dropna().astype("str")


def annotators(
    table: Table, people: str, column: str, ratings: pd.Series, faults: Faults
) -> pd.Series:
    """One name for each of the column's `ratings`, or none in a row that names nobody."""
    listed, names = ratings.groupby(level=0).size(), []
    for row, cell in table.cells[people].items():
        size, found = listed.get(row, 0), values.split(cell)
        if size and found and len(found) != size:
            faults.add(
                f"{table.sheet.place(row, people)}: the row names {len(found)} annotators, "
                f'and "{column}" has {size} ratings. Give each rating one annotator.'
            )
        elif any(len(name) > limits.MAX_ID_LENGTH for name in found):
            faults.add(f"{table.sheet.place(row, people)}: a name is too long for an id.")
        names.extend(found if len(found) == size else [""] * size)
    return pd.Series(names, dtype="str")


def _are_phrases(cells: list[str], meanings: Meanings) -> bool:
    """Whether these are a form's answers with commas in them, such as `Yes, a little`."""
    if len(cells) > _MOST_ANSWERS:
        return False
    for cell in cells:
        parts = values.split(cell)
        are_values = all(
            isinstance(values.key(part), float) or values.is_missing(part) or meanings.knows(part)
            for part in parts
        )
        if are_values or ", " not in cell or len(set(parts)) < len(parts):
            return False
    return True


def _lists_people(table: Table) -> bool | None:
    """Whether the annotators come several to a cell, or None if none is named."""
    for people in table.of_kind("annotator"):
        if names := [name for name in table.cells[people].unique() if name.strip()]:
            return any(len(values.split(name)) > 1 for name in names)
    return None


def _are_pairs(table: Table, column: str, cells: list[str], meanings: Meanings) -> bool:
    """Whether cells such as `2,0` are two ratings each, rather than decimals."""
    if not all(meanings.is_code(item) for cell in cells for item in cell.split(",")):
        return False
    if (are_listed := _lists_people(table)) is not None:
        return are_listed
    first, second = cells[0].split(",")
    raise InputError(
        f'{table.name}, column "{column}": "{cells[0]}" could be one rating with a '
        'decimal comma, or two ratings. If each cell is one, name the column "rating". If they '
        f"are lists, write them as [{first}, {second}]."
    )
