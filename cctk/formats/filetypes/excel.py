"""Workbooks: Excel's, and OpenDocument's for reading."""

import zipfile
import zlib
from collections.abc import Sequence
from typing import BinaryIO
from xml.parsers.expat import ExpatError

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.filetypes import excel_size
from cctk.formats.sheet import HEAD_ROWS, Sheet, TableFile, find_header

ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")

_MAX_ROWS = 1_048_575
_MAX_CELL_LENGTH = 32_767
_TWO_UNITS = "[\U00010000-\U0010ffff]"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, ExpatError)


def read(file: TableFile) -> Sheet:
    """The sheet whose header makes most sense, or without a header the first that has cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        excel_size.check(file)
        with file.path.open("rb") as data, CalamineWorkbook.from_filelike(data) as book:
            tabs = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    except (CalamineError, *_DAMAGE) as error:
        raise InputError(
            f"{file.name} cannot be read as a workbook ({error}). Open it in a spreadsheet and "
            "save it again as .xlsx, without a password."
        ) from None
    for tab in tabs.values():
        last_row, last_column = tab.end or (0, 0)
        limits.check_shape(file.name, last_row, last_column + 1)
    heads = {
        name: [_texts(row) for row in tab.to_python(skip_empty_area=False, nrows=HEAD_ROWS)]
        for name, tab in tabs.items()
    }
    found = {name: find_header(head, file.header_fit) for name, head in heads.items() if head}
    sheet = Sheet(file.name, pd.DataFrame(), "Excel")
    if not found:
        return sheet
    chosen = next(iter(found)) if file.no_header else max(found, key=lambda name: found[name][0])
    rows = map(_texts, tabs[chosen].to_python(skip_empty_area=False))
    if file.no_header:
        sheet.fill_without_header(rows, width=len(heads[chosen][0]))
    else:
        sheet.fill(rows, header_at=found[chosen][1])
    sheet.warnings = [
        f'{file.name}: only the sheet "{chosen}" was read. To import "{name}" too, save it as a '
        "file of its own."
        for name, ((roles, *_), _) in found.items()
        if (roles or file.no_header) and name != chosen
    ]
    return sheet


def write(table: pd.DataFrame, file: BinaryIO) -> None:
    """Text goes in text cells, so that nothing is taken for a formula, number or link."""
    import xlsxwriter

    texts = table.select_dtypes("str")
    # Excel counts UTF-16 units, of which an emoji takes two.
    lengths = (texts[name].str.len() + texts[name].str.count(_TWO_UNITS) for name in texts)
    longest = max((of.max() for of in lengths if of.notna().any()), default=0)
    if len(table) > _MAX_ROWS or longest > _MAX_CELL_LENGTH:
        raise InputError(
            f"Excel holds {_MAX_ROWS:,} rows and {_MAX_CELL_LENGTH:,} characters a cell (an emoji "
            "counts as two), and this table needs more. Export it as CSV, JSON Lines or Parquet."
        )
    with xlsxwriter.Workbook(file, {"use_zip64": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(table.columns):
            sheet.write_string(0, column, name, bold)
            write_cell = sheet.write_string if name in texts else sheet.write_number
            for row, value in table[name].reset_index(drop=True).dropna().items():
                if value != "":
                    write_cell(row + 1, column, value)


def _texts(row: Sequence[object]) -> list[str]:
    return [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # A workbook keeps 15 digits. The exponent shows that the rest are lost.
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.14E}"
    return str(cell)
