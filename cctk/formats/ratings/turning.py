"""A table with a row a person and a column a comment, turned into one row a rating."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.roles import of_kind
from cctk.formats.table import Table

# A grid's question, then its row: in brackets in Google Forms, after a dash in Qualtrics.
_GRID = re.compile(r"(?s)(.*?)\s*\[(.+)\]|(.+?) - (.+)")
_NUMBERED = re.compile(r"(.*?)\d+")
_SENTENCE_WORDS = 3


def grids(columns: Sequence[str]) -> dict[str, list[str]]:
    """Columns whose headers look like one question about several comments, by that question."""
    found: dict[str, list[str]] = {}
    for column in columns:
        if grid := _GRID.fullmatch(column):
            found.setdefault(grid[1] or grid[3] or "", []).append(column)
        elif len(column.split()) >= _SENTENCE_WORDS:
            found.setdefault("", []).append(column)
        elif numbered := _NUMBERED.fullmatch(column):
            found.setdefault(numbered[1], []).append(column)
    return {question: grid for question, grid in found.items() if len(grid) > 1}


def comment_columns(table: Table) -> list[str]:
    """Those with the role code, or else the only grid, or else all that have no role."""
    if codes := table.of_kind("code"):
        return codes
    found = grids(table.free)
    if len(found) > 1 or not table.free:
        raise InputError(
            f"{table.name}: say which columns are the comments (--map code=COLUMN for each)."
        )
    return next(iter(found.values()), table.free)


def turn(table: Table, known_ids: Collection[str]) -> Table:
    """A header is its comment's text, or its id if it is one word or names a known comment."""
    columns, cells = comment_columns(table), table.cells
    limits.check(table.name, len(cells) * len(columns), limits.MAX_RATINGS, "ratings")
    said = _without_question(columns)
    are_ids = all(name in known_ids for name in said) or all(
        name.isascii() and len(name.split()) == 1 for name in said
    )
    subject = "comment_id" if are_ids else "text"
    by_person = np.tile(np.arange(len(cells)), len(columns))
    turned = {
        subject: pd.array(said, "str").take(np.repeat(np.arange(len(columns)), len(cells))),
        "code": pd.concat([cells[column] for column in columns]).array,
    }
    stem = PurePath(table.name).stem
    numbered = [f"{stem} {table.sheet.spot(row)}" for row in cells.index]
    turned["annotator"] = pd.array(numbered, "str").take(by_person)
    for column in table.of_kind("annotator", "arm", "person"):
        turned[table.roles[column]] = cells[column].array.take(by_person)
    rows = table.sheet.numbers
    numbers = [rows[row] if rows else row for row in cells.index]
    sheet = replace(table.sheet, cells=pd.DataFrame(turned), numbers=numbers * len(columns))
    roles = {role: role for role in turned}
    mapped = {subject, *of_kind(roles, "person")}
    return replace(table, sheet=sheet, roles=roles, mapped=mapped)


def _without_question(headers: Sequence[str]) -> list[str]:
    found = [_GRID.fullmatch(header) for header in headers]
    rows = [(grid[1] or grid[3], grid[2] or grid[4]) for grid in found if grid]
    if len(rows) == len(headers) and len({question for question, _ in rows}) == 1:
        return [row.strip() for _, row in rows]
    asked = re.match(r"(?s).*?[?:]\s+", headers[0])
    if asked and len(headers) > 1 and all(header.startswith(asked[0]) for header in headers):
        return [header.removeprefix(asked[0]) for header in headers]
    return list(headers)
