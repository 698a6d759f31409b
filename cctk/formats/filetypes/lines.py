"""Limits that a text file's bytes show, far more quickly than its rows would."""

from collections.abc import Iterator

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.sheet import TableFile

_BLOCK_BYTES = 1024**2


def check_records(file: TableFile) -> None:
    """For JSON Lines, where a line is a row."""
    lines = 0
    for block in _blocks(file):
        lines += block.count(b"\n")
        limits.check(file.name, lines - 1, limits.MAX_ROWS, "rows")


def check_delimited(file: TableFile) -> None:
    """For CSV, where a line is a row until a quote is met, and is split all at once."""
    lines, line_length, has_quotes = 0, 0, False
    for block in _blocks(file):
        has_quotes = has_quotes or b'"' in block
        if not has_quotes:
            lines += block.count(b"\n") or block.count(b"\r")
            limits.check(file.name, lines - 1, limits.MAX_ROWS, "rows")
        if b"\n" in block or b"\r" in block:
            line_length = 0
        else:
            line_length += len(block)
        if line_length > limits.MAX_LINE_BYTES:
            raise InputError(
                f"{file.name} has a line of more than {limits.MAX_LINE_BYTES:,} bytes, which is "
                "the limit. Check that it is a table with a row on each line."
            )


def _blocks(file: TableFile) -> Iterator[bytes]:
    with file.path.open("rb") as data:
        while block := data.read(_BLOCK_BYTES):
            yield block
