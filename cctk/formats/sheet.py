"""What every reader gives: a table of strings that remembers where each cell came from."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from operator import and_
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cctk.errors import InputError
from cctk.formats import limits

HEAD_ROWS = 30
"""How far down a header is looked for."""

_CHUNK_ROWS = 2_000
_BLOCK_BYTES = 1024**2

HeaderFit = Callable[[Sequence[str]], float]
"""How well a row would do as the header: the number of its cells that are known headers.

A row of one cell may be a title above the table. It gets a fraction on top if that cell is a name
for the column of comments, so that "text" wins over a title such as "Comment".
"""


class ShapeError(InputError):
    """A row is wider than the header, or the header has a name twice."""


class NoHeaderError(InputError):
    """The rows do not fit under the first one, which looks like data."""


@dataclass(frozen=True)
class TableFile:
    """A file that holds a table, and how to read it."""

    path: Path
    name: str
    """For messages. A file that was unpacked is not called by its path."""
    header_fit: HeaderFit
    encoding: str | None = None
    no_header: bool = False
    mapping: tuple[tuple[str, str], ...] = ()
    """The `(role, column)` pairs that the user gave."""

    def blocks(self) -> Iterator[bytes]:
        with self.path.open("rb") as data:
            while block := data.read(_BLOCK_BYTES):
                yield block


@dataclass
class Sheet:
    name: str
    cells: pd.DataFrame
    """Strings, never missing. The index holds the row numbers that the file's owner sees."""
    format: str
    encoding: str | None = None
    unit: str = "row"
    roles: dict[str, str] = field(default_factory=dict)
    """Roles that the file's layout settles, by column."""
    questions: list[str] = field(default_factory=list)
    """The columns of answers, where a tool's export has several and so none is the code."""
    aliases: dict[str, str] = field(default_factory=dict)
    """For a header of the file that is no longer a column, the column that has its cells."""
    scheme: dict[str, Any] | None = None
    """The scheme that a release bundle comes with, as JSON."""
    skipped: dict[str, int] = field(default_factory=dict)
    """Numbers of rows that were left out, by reason."""
    warnings: list[str] = field(default_factory=list)

    short_row: int | None = None
    """The first row that has fewer cells than the header."""
    blank_rows: list[int] = field(default_factory=list)
    """The rows that were left out for being blank."""
    numbers: Sequence[int] | None = None
    """Where one record of the file became several rows: each row's record, for messages."""

    def spot(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row] if self.numbers else row}"

    def place(self, row: int, column: str | None = None) -> str:
        where = f"{self.name}, {self.spot(row)}"
        return where if column is None else f'{where}, column "{column}"'

    def skip(self, unwanted: pd.Series, reason: str) -> None:
        if unwanted.any():
            self.count_skipped(reason, int(unwanted.sum()))
            self.cells = self.cells[~unwanted]

    def count_skipped(self, reason: str, count: int) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + count

    def take(self, cells: pd.DataFrame, header: Sequence[str]) -> None:
        """Keep the cells under these names, less blank rows and nameless blank columns."""
        filled = {key: is_filled(cells[key]).to_numpy(bool) for key in cells.columns}
        names: dict[str, object] = {}
        for position, (key, title) in enumerate(zip(cells.columns, header, strict=True), start=1):
            title = title.replace("\0", "").strip()
            if title in names:
                raise ShapeError(
                    f'{self.name} has two columns named "{title}". Rename one of them.'
                )
            if title or filled[key].any():
                names[title or f"column {position}"] = key
        kept = cells[list(names.values())].set_axis(list(names), axis=1)
        has_content = np.any(list(filled.values()), axis=0)
        self.cells = kept if kept.empty or has_content.all() else kept[has_content]
        if len(self.cells) < len(cells):
            self.blank_rows = cells.index.difference(self.cells.index).tolist()

    def fill(self, rows: Iterable[Sequence[str]], header_at: int) -> None:
        """Take the rows under a header."""
        rows = iter(rows)
        above = sum(bool(_reach(row)) for row in islice(rows, header_at))
        self.count_skipped("rows above the header", above)
        header = next(rows, ())
        self.take(self._table(rows, len(header), first_row=header_at + 2), header)
        self._skip_repeated_headers()

    def fill_without_header(self, rows: Iterable[Sequence[str]], width: int) -> None:
        """Take every row, with the columns named 1, 2 and so on."""
        header = [str(number) for number in range(1, width + 1)]
        self.take(self._table(iter(rows), width, first_row=1), header)

    def _table(self, rows: Iterator[Sequence[str]], width: int, first_row: int) -> pd.DataFrame:
        """Built in chunks of Arrow arrays, which take far less memory than Python's strings."""
        limits.check_shape(self.name, 0, width)
        count, length = 0, 0
        parts: list[list[pa.Array]] = [[] for _ in range(width)]
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            limits.check_shape(self.name, count + len(chunk), width)
            if any(chunk):  # Lines with no cell at all are not rows if they end the file.
                length = count + next(n for n in range(len(chunk), 0, -1) if chunk[n - 1])
            if set(map(len, chunk)) != {width}:
                numbered = enumerate(chunk, start=first_row + count)
                chunk = [self._fitted(row, width, number) for number, row in numbered]
            count += len(chunk)
            for arrays, column in zip(parts, zip(*chunk, strict=True), strict=True):
                arrays.append(pa.array(column, pa.large_string()))
        columns = [pa.chunked_array(arrays, pa.large_string())[:length] for arrays in parts]
        return pd.DataFrame(
            {at: pd.array(column, "str") for at, column in enumerate(columns)},
            index=range(first_row, first_row + length),
        )

    def _skip_repeated_headers(self) -> None:
        if len(names := self.cells.columns) > 1:  # Files that were joined end to end.
            # The first name may have a byte-order mark before it, or be an index column's.
            again = [self.cells[name] == name for name in names[1:]]
            if len(names) == 2:
                again.append(self.cells[names[0]].str.strip('\ufeff"') == names[0])
            self.skip(reduce(and_, again), "repeats of the header")

    def _fitted(self, row: Sequence[str], width: int, number: int) -> Sequence[str]:
        if any(cell.strip() for cell in row[width:]):
            raise ShapeError(
                f"{self.place(number)}, column {width + 1}: the row has {len(row)} cells and the "
                f"header {width}. Put double quotes around any text that holds the separator."
            )
        if len(row) < width and any(cell.strip() for cell in row):
            self.short_row = self.short_row or number
        return [*row[:width], *[""] * (width - len(row))]


def plain_name(name: str) -> str:
    """A header or keyword without the case, width and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_header(
    head: Sequence[Sequence[str]], header_fit: HeaderFit
) -> tuple[tuple[int, ...], int]:
    """The rank of the likeliest header among these rows, and its position.

    Ranks compare across separators and worksheets: known headers first, then width.
    """
    head = [row[: limits.MAX_COLUMNS] for row in head]
    fits = [header_fit(row) for row in head]
    ranks = [(int(fits[at]), _reach(row)) for at, row in enumerate(head)] or [(0, 0)]
    position = ranks.index(max(ranks))
    # In a table of one column, that row may be a title, with a better header just below it.
    for at in range(position + 1, len(head)):
        if _filled(head[position]) > 1:
            break
        if ranks[at] == ranks[position] and fits[at] > fits[position]:
            position = at
        elif _filled(head[at]) and fits[position] % 1:  # A header of comments, and its first one.
            break
    return (*ranks[position], len(head[position]) if head else 0), position


def _reach(row: Sequence[str]) -> int:
    """A row's number of cells up to the last filled one. An index column's header is empty."""
    return max((at for at, cell in enumerate(row, start=1) if cell.strip()), default=0)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_filled(cells: pd.Series) -> pd.Series:
    return (cells != "") & ~cells.str.isspace()
