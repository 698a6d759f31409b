"""What JSON and Parquet can hold in one cell: listed objects, ratings by name, and tokens."""

import json
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from cctk.formats import limits, values
from cctk.formats.filetypes import records
from cctk.formats.filetypes.records import Record
from cctk.formats.roles import guess
from cctk.formats.sheet import Sheet

_MOST_CLASSES = 50
_MOST_FIELDS = 10
_TOKENS = re.compile(r"(.*[._ ])?(tokens|words)", re.IGNORECASE)
_OF_COMMENT = ("comment_id", "text", "parent", "parent_id", "title")


def open_objects(sheet: Sheet) -> None:
    """`{"A1": 0, "A2": 2}` becomes a row a rating if its keys are people, and else columns."""
    for column in [column for column in sheet.cells if column.lower() in records.BY_NAME]:
        if column not in sheet.cells or not _any_starts(sheet, column, "{"):
            continue
        cells = sheet.cells[column]
        objects = [found if isinstance(found, dict) else {} for found in parsed(sheet, column)]
        if _keys_are_people(sheet, column, objects):
            named_by = _columns_with(sheet, "annotator")
            sheet.cells = sheet.cells.drop(columns=list({column, *named_by}))
            listed = [[{"annotator": k, "rating": v} for k, v in of.items()] for of in objects]
            spread(sheet, listed)
            continue
        inner = records.to_cells(sheet.name, objects).set_axis(cells.index)
        for key in inner:
            _merge(sheet, f"{column}.{key}", inner[key])
        sheet.cells[column] = cells.mask(cells.str.startswith("{"), "")
        if (sheet.cells[column] == "").all():
            del sheet.cells[column]


def open_lists(sheet: Sheet) -> None:
    """Join tokens into a text, and open the lists of objects that are, or may be, ratings."""
    _join_tokens(sheet)
    columns = [column for column in sheet.cells if _any_starts(sheet, column, "[{")]
    tables = {column: tables_in(sheet, column) for column in columns}
    named = [column for key in records.RATINGS for column in tables if column.lower() == key]
    rated = named[:1] or [column for column in tables if _are_ratings(column, tables[column])]
    if len(rated) == 1:
        _spread_ratings(sheet, rated[0], tables[rated[0]])
    elif rated or not (_columns_with(sheet, "code") or _columns_with(sheet, "label")):
        for column in rated or tables:
            _list_fields(sheet, column, tables[column])


def parsed(sheet: Sheet, column: str) -> list[Any]:
    return [records.parse(cell) for cell in sheet.cells[column].tolist()]


def tables_in(sheet: Sheet, column: str) -> list[list[Record]]:
    """For each row, the objects that its cell lists."""
    return [found if records.is_table(found) else [] for found in parsed(sheet, column)]


def spread(sheet: Sheet, listed: Sequence[Sequence[Record]]) -> None:
    """Repeat each row for each of its records, whose keys become columns. One with none stays.

    A column of the row that has the name of such a key becomes `record.NAME`.
    """
    repeats = np.array([max(len(of_row), 1) for of_row in listed], dtype=int)
    limits.check_shape(sheet.name, int(repeats.sum()), len(sheet.cells.columns))
    size = sum(int(sheet.cells[column].str.len() @ repeats) for column in sheet.cells)
    limits.check_unpacked(sheet.name, size)
    own = records.to_cells(sheet.name, chain.from_iterable(of_row or [{}] for of_row in listed))
    shared = sheet.cells.iloc[np.repeat(np.arange(len(repeats)), repeats)]
    sheet.numbers = [sheet.numbers[row] if sheet.numbers else row for row in shared.index]
    shared = shared.rename(columns={key: f"record.{key}" for key in own})
    sheet.cells = pd.concat([shared.reset_index(drop=True), own], axis=1)


def _keys_are_people(sheet: Sheet, column: str, objects: Sequence[Record]) -> bool:
    """They may also be classes or questions, as in `{"toxic": 2, "fine": 1}`."""
    if guess([column]).get(column) == "annotator":
        return not any(guess(list(found)) for found in objects[:1])
    for people in _columns_with(sheet, "annotator"):
        names = map(values.split, sheet.cells[people].tolist())
        if all(found.keys() <= set(of_row) for found, of_row in zip(objects, names, strict=True)):
            return True
    return len(set(chain.from_iterable(objects))) > _MOST_CLASSES


def _are_ratings(column: str, tables: Sequence[Sequence[Record]]) -> bool:
    """Whether the key, or a field of its objects, is a header for annotators or codes."""
    return bool({"annotator", "code"} & set(guess([column, *_fields(tables)]).values()))


def _spread_ratings(sheet: Sheet, column: str, tables: Sequence[Sequence[Record]]) -> None:
    # A rating's own `id` or `comment` must not be taken for the comment's.
    names = {
        key: f"{column}.{key}" if guess([key]).get(key) in _OF_COMMENT else key
        for key in _fields(tables)
    }
    cells = sheet.cells[column]
    sheet.cells[column] = cells.mask(cells.str.startswith("[{") | (cells == "[]"), "")
    if (sheet.cells[column] == "").all():
        del sheet.cells[column]
    spread(sheet, [[{names[k]: v for k, v in one.items()} for one in table] for table in tables])


def _list_fields(sheet: Sheet, column: str, tables: Sequence[Sequence[Record]]) -> None:
    """Objects that nothing marks as ratings become a column of lists for each of their fields."""
    fields = _fields(tables)
    if not 0 < len(fields) <= _MOST_FIELDS:
        return
    for key in fields:
        lists = [json.dumps([one.get(key) for one in table]) if table else "" for table in tables]
        _merge(sheet, f"{column}.{key}", pd.Series(lists, sheet.cells.index, "str"))
    del sheet.cells[column]


def _join_tokens(sheet: Sheet) -> None:
    columns = [c for c in sheet.cells if _TOKENS.fullmatch(c) and _any_starts(sheet, c, '["')]
    if len(columns) == 1 and not _columns_with(sheet, "text"):
        (column,) = columns
        texts = [" ".join(map(str, tokens or ())) for tokens in parsed(sheet, column)]
        sheet.cells[column] = pd.array(texts, "str")
        sheet.cells = sheet.cells.rename(columns={column: "text"})
        sheet.aliases[column] = "text"


def _merge(sheet: Sheet, column: str, cells: pd.Series) -> None:
    """Add a column, or fill in the one that has this name."""
    if column in sheet.cells:
        cells = cells.mask(cells == "", sheet.cells[column])
    sheet.cells[column] = cells


def _fields(tables: Sequence[Sequence[Record]]) -> list[str]:
    return list(dict.fromkeys(key for table in tables for one in table for key in one))


def _columns_with(sheet: Sheet, role: str) -> list[str]:
    roles = guess(list(sheet.cells.columns))
    return [column for column in roles if roles[column].partition(":")[0] == role]


def _any_starts(sheet: Sheet, column: str, start: str) -> bool:
    return bool(sheet.cells[column].str.startswith(start).any())
