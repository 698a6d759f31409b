"""doccano's export of a text classification: a ZIP file with a table for each member.

A project whose members share one annotation has the single table `all`.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from cctk.formats import shapes
from cctk.formats.sheet import Sheet, TableFile
from cctk.formats.tools.exported_answers import one_answer, settle

NAME = "doccano"

_MEMBER = "member"
_SHARED = "all"


def wrote(sheet: Sheet) -> bool:
    """Its CSV is like any other sheet's, so that is known only inside a ZIP file."""
    return _has_columns(sheet) and bool(sheet.cells["label"].str.fullmatch(r'\[(".*")?\]').all())


def prepare(sheet: Sheet, file: TableFile) -> None:
    answers = map(one_answer, shapes.parsed(sheet, "label"))
    sheet.cells["label"] = pd.array([answer or "" for answer in answers], "str")
    _settle(sheet)


def name_members(sheets: Sequence[Sheet]) -> None:
    """In a ZIP file that doccano made, each table is named after its annotator."""
    if not all(_has_columns(sheet) and _MEMBER not in sheet.cells for sheet in sheets):
        return
    for sheet in sheets:
        if _stem(sheet) != _SHARED:
            sheet.cells[_MEMBER] = pd.Series(_stem(sheet), sheet.cells.index, "str")
        _settle(sheet)
        sheet.format = NAME


def _settle(sheet: Sheet) -> None:
    inputs = {c: c for c in sheet.cells if c not in ("label", "Comments", _MEMBER)}
    settle(sheet, inputs, {}, _MEMBER)
    sheet.roles["label"] = "label" if _stem(sheet) == _SHARED else "code"


def _has_columns(sheet: Sheet) -> bool:
    columns = list(sheet.cells.columns)
    return columns[:2] == ["id", "text"] and columns[-2:] == ["label", "Comments"]


def _stem(sheet: Sheet) -> str:
    return PurePosixPath(sheet.name).stem
