"""How large a workbook is, from its XML and before any cell is read.

The reader holds a sheet's whole rectangle in memory, with a copy of a shared text in each cell.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from cctk.formats import limits
from cctk.formats.sheet import TableFile

_BLOCK_BYTES = 16 * 1024**2
# A cell with something inside it, so not `<c r="XFD1" s="2"/>`, which is only formatted.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,4})(\d{1,10})"[^<>]*(?<!/)>\s*<(?!/)')
_USE_OF_TEXT = re.compile(rb't="s"[^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})<')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ />]")
_OVERLAP = 512
_TABLE, _ROW, _CELL = "table:table", "table:table-row", "table:table-cell"


def check(file: TableFile) -> None:
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as book:
        limits.check_unpacked(file.name, sum(part.file_size for part in book.infolist()))
        if "content.xml" in book.namelist():
            with book.open("content.xml") as content:
                _check_ods(file.name, content)
        uses: Counter[int] = Counter()
        for part in book.namelist():
            if part.startswith("xl/worksheets/"):
                _check_sheet(file.name, _blocks(book, part), uses)
        for part in book.namelist():
            if part.lower() == "xl/sharedstrings.xml":
                lengths = _text_lengths(_blocks(book, part))
                size = sum(length * uses[number] for number, length in enumerate(lengths))
                limits.check_unpacked(file.name, size, max(lengths, default=0))


def _check_sheet(name: str, blocks: Iterator[bytes], uses: Counter[int]) -> None:
    """By its cells, since what a sheet says of its own size may be wrong."""
    last_row, last_column = 0, 0
    for block in blocks:
        if cells := _FILLED_CELL.findall(block):
            columns, rows = map(set, zip(*cells, strict=True))
            last_row = max(last_row, *map(int, rows))
            last_column = max(last_column, *map(_column_number, columns))
            limits.check_shape(name, last_row, last_column)
        uses.update(map(int, _USE_OF_TEXT.findall(block)))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def _text_lengths(blocks: Iterator[bytes]) -> list[int]:
    """The bytes of each shared text, with its markup."""
    lengths = [0]  # What comes before the first text.
    for block in blocks:
        continued, *started = map(len, _SHARED_TEXT.split(block))
        lengths[-1] += continued
        lengths += started
    return lengths[1:]


def _blocks(book: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """The XML in pieces, each cut just after a cell, a value or a text has closed."""
    rest = b""
    with book.open(part) as xml:
        while block := xml.read(_BLOCK_BYTES):
            block = rest + block
            end = max(block.rfind(b"</") + len(b"</"), len(block) - _OVERLAP)
            yield block[:end]
            rest = block[end:]
    yield rest


def _check_ods(name: str, content: IO[bytes]) -> None:
    """An OpenDocument spreadsheet may say that a row repeats a million times."""
    measure, parser = _OdsMeasure(name), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = measure.start, measure.text
    parser.ParseFile(content)


class _OdsMeasure:
    def __init__(self, name: str) -> None:
        self._name = name
        self._rows = self._columns = self._width = self._size = 0
        self._row_repeats = self._cell_repeats = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == _TABLE:
            self._rows = self._width = 0
        elif tag == _ROW:
            self._row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._columns = self._rows + self._row_repeats, 0
        elif tag == _CELL:
            self._cell_repeats = int(attributes.get("table:number-columns-repeated", 1))
            self._columns += self._cell_repeats
            if "office:value-type" in attributes:  # Otherwise it is only formatted.
                self._width = max(self._width, self._columns)
                limits.check_shape(self._name, self._rows, self._width)
            self.text(attributes.get("office:string-value", ""))

    def text(self, text: str) -> None:
        self._size += len(text) * self._row_repeats * self._cell_repeats
        limits.check_unpacked(self._name, self._size)
