"""CSV and TSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice
from operator import not_
from typing import Any, BinaryIO, TextIO

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.cells import escape_cell, escape_column, unescape_cell, unescape_column
from cctk.formats.decoding import encoding_of, open_text
from cctk.formats.sheet import HEAD_ROWS, NoHeaderError, ShapeError, Sheet, TableFile, find_header

ENDINGS = (".csv", ".tsv", ".tab", ".txt")

# No file has this character, so it reads a table of one column, whose texts may hold commas.
_NO_SEPARATOR = "\x1f"
_SEPARATORS = (_NO_SEPARATOR, ",", ";", "\t", "|")
_RAREST_IN_TEXT_FIRST = ("\t", "|", ";", ",")
_HEAD_LENGTH = 256 * 1024
_SPREADSHEET_COLUMNS = 16_384

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH))

Rows = list[list[str]]


@dataclass(frozen=True)
class _Layout:
    header_at: int | None
    dialect: dict[str, Any]
    starts_with_data: bool = False


class _QuoteError(InputError):
    """A quoted cell does not end where it should."""


def read(file: TableFile) -> Sheet:
    _check_lines(file)
    encoding = file.encoding or encoding_of(file.path)
    with open_text(file.path, encoding, file.name) as text:
        layout = _layout(file, text.read(_HEAD_LENGTH))
        reader = _tabbed if layout.dialect["delimiter"] == "\t" else _sheet
        sheet = reader(file.name, text, layout)
    cells = sheet.cells
    if len(cells.columns) == 1 and file.path.suffix.lower() != ".csv":
        _doubt_quotes(sheet, _first_row(sheet, r"[\r\n]"))
    for column in cells:
        cells[column] = unescape_column(cells[column])
    cells.columns = [unescape_cell(column) for column in cells.columns]
    sheet.encoding = encoding
    return sheet


def write(table: pd.DataFrame, file: BinaryIO, separator: str = ",") -> None:
    """UTF-8, with a byte-order mark for Excel's sake, and text escaped against formulas."""
    table = table.rename(columns=escape_cell)
    for column in table.select_dtypes("str"):
        table[column] = escape_column(table[column])
    table.to_csv(file, sep=separator, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _check_lines(file: TableFile) -> None:
    """Quickly, by the bytes. A line is a row until a quote is met, and is split all at once."""
    lines, line_length, has_quotes = 0, 0, False
    for block in file.blocks():
        has_quotes = has_quotes or b'"' in block
        if not has_quotes:
            lines += block.count(b"\n") or block.count(b"\r")
            limits.check(file.name, lines - 1, limits.MAX_ROWS, "rows")
        line_length = 0 if b"\n" in block or b"\r" in block else line_length + len(block)
        if line_length > limits.MAX_LINE_BYTES:
            raise InputError(
                f"{file.name} has a line of more than {limits.MAX_LINE_BYTES:,} bytes, which is "
                "the limit. Check that it is a table with a row on each line."
            )


def _layout(file: TableFile, start: str) -> _Layout:
    """The header's position, and the separator under which it makes most sense."""
    heads = {separator: _head(start, separator) for separator in _SEPARATORS}
    even = next((s for s in _RAREST_IN_TEXT_FIRST if _splits_evenly(heads[s])), None)
    if file.no_header:
        return _Layout(None, {"delimiter": even or _NO_SEPARATOR})
    found = {separator: find_header(head, file.header_fit) for separator, head in heads.items()}
    separator = max(found, key=lambda separator: found[separator][0])
    known_headers = found[separator][0][0]
    if even and not known_headers:
        separator = even
    head, position = heads[separator], found[separator][1]
    names = [name for row in head[position : position + 1] for name in row[1:] if name]
    spaced = bool(names) and all(name.startswith(" ") for name in names)
    return _Layout(
        position,
        {"delimiter": separator, "skipinitialspace": spaced},
        starts_with_data=not known_headers and _starts_with_data(head),
    )


def _head(start: str, separator: str) -> Rows:
    head: Rows = []
    with suppress(csv.Error):  # The full reading reports it, with its row.
        rows = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
        head.extend(islice(rows, HEAD_ROWS))
    return head


def _splits_evenly(head: Rows) -> bool:
    """Whether most rows have the same number of cells, and more than one."""
    widths = Counter(len(row) for row in head if row)
    return any(width > 1 and 2 * rows > widths.total() for width, rows in widths.items())


def _starts_with_data(head: Rows) -> bool:
    """Whether a cell of the first row is a number, or occurs again further down its column."""
    first, *others = [row for row in head if row] or [[]]
    return any(
        cell.strip().isdecimal() or any(row[at : at + 1] == [cell] for row in others)
        for at, cell in enumerate(first[: limits.MAX_COLUMNS])
        if cell.strip()
    )


def _tabbed(name: str, file: TextIO, layout: _Layout) -> Sheet:
    """Corpora in TSV often have no quoting, so a quote in them may be just a quote."""
    unquoted = replace(layout, dialect=layout.dialect | {"quoting": csv.QUOTE_NONE})
    try:
        sheet = _sheet(name, file, layout)
    except _QuoteError:
        return _sheet(name, file, unquoted)
    except InputError:
        if by_line := _whole_lines(name, file, unquoted):
            return by_line
        raise
    row = _first_row(sheet, r"\t[^\t]*[\r\n]|[\r\n].*\t")
    if row and (by_line := _whole_lines(name, file, unquoted)):
        by_line.warnings.append(
            f"{by_line.place(row)}: a quote seems to open a cell of several lines, but each line "
            "is a whole row and was read as one. If they are one cell, save the file as CSV."
        )
        return by_line
    _doubt_quotes(sheet, row)
    return sheet


def _whole_lines(name: str, file: TextIO, unquoted: _Layout) -> Sheet | None:
    """The file without quoting, if its header has none and each line is then a whole row."""
    with suppress(InputError):
        sheet = _sheet(name, file, unquoted)
        if not sheet.short_row and not any(column.startswith('"') for column in sheet.cells):
            return sheet
    return None


def _first_row(sheet: Sheet, pattern: str) -> int | None:
    found = (sheet.cells[column].str.contains(pattern) for column in sheet.cells)
    return min((int(rows.idxmax()) for rows in found if rows.any()), default=None)


def _doubt_quotes(sheet: Sheet, row: int | None) -> None:
    if row:
        sheet.warnings.append(
            f"{sheet.place(row)}: several lines between quotes were read as one cell. If they are "
            'rows, put quotes around each text that has one, and double those inside it ("").'
        )


def _sheet(name: str, file: TextIO, layout: _Layout) -> Sheet:
    def rows() -> Iterator[list[str]]:
        file.seek(0)
        above = islice(csv.reader(file, **layout.dialect), layout.header_at or 0)
        return _rows(name, chain(above, csv.reader(file, strict=True, **layout.dialect)))

    sheet = Sheet(name, pd.DataFrame(), "TSV" if layout.dialect["delimiter"] == "\t" else "CSV")
    if layout.header_at is None:
        width = max(map(len, islice(rows(), limits.MAX_ROWS + 1)), default=0)
        sheet.fill_without_header(rows(), width)
        return sheet
    try:
        sheet.fill(rows(), layout.header_at)
    except ShapeError:
        if not layout.starts_with_data:
            raise
        raise NoHeaderError(
            f"{name} seems to have no header: its first row looks like data. Add a row of column "
            "names, or read the file without one (--no-header)."
        ) from None
    return sheet


def _trimmed(name: str, row: list[str]) -> list[str]:
    """A spreadsheet saves an empty cell for each formatted one, up to its last column."""
    if len(row) <= _SPREADSHEET_COLUMNS:
        row = list(dropwhile(not_, reversed(row)))[::-1]
    limits.check_shape(name, 0, len(row))
    return row


def _rows(name: str, reader: Iterator[list[str]]) -> Iterator[list[str]]:
    number = 0
    try:
        for row in reader:
            number += 1
            yield row if len(row) <= limits.MAX_COLUMNS else _trimmed(name, row)
    except csv.Error as error:
        place = f"{name}, row {number + 1}"
        if "field limit" in str(error):
            raise InputError(
                f"{place}: a cell is longer than {limits.MAX_TEXT_LENGTH:,} characters, which is "
                "the limit. Shorten it, or look for a quote that is never closed."
            ) from None
        raise _QuoteError(
            f"{place}: a cell starts with a quote and does not end with one. Put quotes around "
            'the whole cell and double those inside it (""). If this is the last row, the file '
            "may have been cut short."
        ) from None
