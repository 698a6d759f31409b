"""How large an OpenDocument spreadsheet is, which may say that a row repeats a million times."""

from typing import IO
from xml.parsers import expat

from cctk.formats import limits

_TABLE, _ROW, _CELL = "table:table", "table:table-row", "table:table-cell"


def check(name: str, content: IO[bytes]) -> None:
    measure, parser = _Measure(name), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = measure.start, measure.text
    parser.ParseFile(content)


class _Measure:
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
