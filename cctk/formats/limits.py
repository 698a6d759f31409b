"""How much one file may hold. Past a limit it is refused, as early as that can be known."""

from cctk.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
MAX_UNPACKED_BYTES = 4 * 1024**3
MAX_ARCHIVE_BYTES = 64 * 1024**3
MAX_ARCHIVE_FILES = 100_000
MAX_ZIP_FILES = 1_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_RATINGS = 20_000_000
MAX_LINE_BYTES = 16 * 1024**2
MAX_CELL_LENGTH = 1_000_000
MAX_TEXT_LENGTH = 100_000
MAX_ID_LENGTH = 250
MAX_ATTRIBUTE_LENGTH = 1_000
MAX_JSON_DEPTH = 40


def check(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{name} has more than {limit:,} {unit}, which is the limit. Split it into parts."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check(name, rows, MAX_ROWS, "rows")
    check(name, columns, MAX_COLUMNS, "columns")
    check(name, rows * columns, MAX_CELLS, "cells")


def check_unpacked(name: str, size: int, longest_cell: int = 0) -> None:
    """`size` counts a value each time that it occurs, though the file may hold it only once."""
    if longest_cell > MAX_CELL_LENGTH:
        raise InputError(
            f"{name} has a cell of more than {MAX_CELL_LENGTH:,} bytes, which is the limit. "
            "Shorten it, or leave out its column."
        )
    check(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")
