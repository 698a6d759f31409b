"""A submission: lines of a row's index (from 0), a tab and its label, with no header."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.decoding import encoding_of, open_text
from cctk.formats.faults import MAX_LISTED, Faults, quoted

MAX_BYTES = 64 * 1024**2
DETECTION, GRADING = 1, 2
"""The shared task's numbers for toxic-or-not, and for levels."""

_TASK = re.compile(r"task[\W_]?0?([12])(?!\d)", re.IGNORECASE)
_PADDING = "[\\s\"'\ufeff\u200b]*"
_FIGURES = r"([-+]?\d{1,12}(?:\.\d+|,0+)?(?:[eE][-+]?0?\d)?)"
_LINE = re.compile(rf"{_PADDING}{_FIGURES}[\"']?[\s,;|]+[\"']?{_FIGURES}[\s,;|\"']*")
_NUMBER = re.compile(_PADDING + _FIGURES + _PADDING)
_HEADING = re.compile(r"\s*#.*|\D*", re.DOTALL)
_BLANK = ' \t\r\n,;"\xa0\x1a'
_NOT_TEXT = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".zip", ".gz")
_LONGEST_LINE = 200


def whole_number(cell: str) -> int | None:
    """Also as a spreadsheet, pandas or NumPy may have saved it, such as `2.0` or `2.0e+00`."""
    found = _NUMBER.fullmatch(cell[:_LONGEST_LINE])
    number = float(found[1].replace(",", ".")) if found else None
    return int(number) if number is not None and number.is_integer() else None


def task_of(path: Path) -> int | None:
    """The task that a name such as `ana_task1.tsv` says the file is for."""
    found = _TASK.search(path.stem)
    return int(found[1]) if found else None


def is_submission(path: Path) -> bool:
    """Whether its first line is an index and a label, where a table has its header."""
    if path.suffix.lower() in _NOT_TEXT or not path.is_file():
        return False
    with open_text(path, encoding_of(path)) as file:
        first = next((line for line in file if line.strip(_BLANK)), "")
    return bool(_LINE.fullmatch(first[:_LONGEST_LINE]))


def read(path: Path, allowed: Collection[int], size: int | None = None) -> NDArray[np.int64]:
    """The labels in order of row. The file must have each of `size` rows once, and no other."""
    labels: dict[int, int] = {}
    repeated, faults = set(), Faults()
    for number, line in _lines(path):
        place = f"{path.name}, line {number:,}"
        found = _LINE.fullmatch(line) if len(line) <= _LONGEST_LINE else None
        row, label = map(whole_number, found.groups()) if found else (None, None)
        if row is None or label is None:
            faults.add(f"{place}: {quoted(line)} is not a row's index, a tab and a whole number.")
            continue
        if label not in allowed:
            faults.add(f"{place}: {label} is not a label. Use {', '.join(map(str, allowed))}.")
        if row in labels:
            repeated.add(row)
        labels[row] = label
    if faults.count:
        raise InputError("\n".join(faults.lines()))
    if not labels:
        raise InputError(f"{path.name} has no rows. Write one a line: index, tab, label.")
    size = len(labels) if size is None else size
    _check_rows(path.name, set(labels), repeated, size)
    return np.array([labels[row] for row in range(size)], dtype=np.int64)


def to_text(labels: Iterable[int]) -> str:
    return "".join(f"{row}\t{label}\n" for row, label in enumerate(labels))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines with something in them, less any header above the first row."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check its name.")
    if path.suffix.lower() in _NOT_TEXT:
        raise InputError(f"{path.name} is not a text file. Save it as tab-separated text.")
    limits.check(path.name, path.stat().st_size, MAX_BYTES, "bytes")
    with open_text(path, encoding_of(path)) as file:
        filled = (pair for pair in enumerate(file, start=1) if pair[1].strip(_BLANK))
        yield from dropwhile(lambda pair: _HEADING.fullmatch(pair[1]), filled)


def _check_rows(name: str, rows: set[int], repeated: set[int], size: int) -> None:
    wanted = set(range(size))
    wrong = {"Missing": wanted - rows, "Repeated": repeated, "Unknown": rows - wanted}
    said = [f"{kind} rows: {_listed(sorted(some))}." for kind, some in wrong.items() if some]
    if said:
        from_one = wrong["Missing"] == {0} and wrong["Unknown"] == {size}
        hint = " Its rows seem to count from 1." if from_one else ""
        raise InputError(
            f"{name} must have each row from 0 to {size - 1} once. {' '.join(said)}{hint}"
        )


def _listed(rows: Sequence[int]) -> str:
    rest = f" and {len(rows) - MAX_LISTED:,} more" if len(rows) > MAX_LISTED else ""
    return ", ".join(map(str, rows[:MAX_LISTED])) + rest
