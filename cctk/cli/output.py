"""What commands print and write. Results go to standard output, all else to standard error."""

import io
import json
import re
import shutil
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from cctk.findings.document import Blocks

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def allow_any_character() -> None:
    """Files and pipes get UTF-8, where Windows would choose a code page without "α".

    A terminal keeps its encoding, and shows an escape for what that lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_text(text: str = "") -> None:
    print(_inert(text))


def print_table(table: "pd.DataFrame") -> None:
    """Aligned columns, without the index."""
    cells = table.astype(object).where(table.notna(), "")
    print_rows([table.columns, *cells.to_numpy()])


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    lines = [[" ".join(_inert(str(cell)).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_blocks(blocks: "Blocks") -> None:
    """Findings, without their figures."""
    from cctk.findings.document import Caution, Lead, Note, Table, in_order

    for block in in_order(blocks, "terminal"):
        match block:
            case str(text) | Lead(text) | Note(text):
                print_text(f"{text}\n")
            case Caution(text):
                print_text(f"Caution: {text}\n")
            case Table():
                print_text(block.title)
                print_table(block.flat.round(3))
                print_text(f"{block.note}\n" if block.note else "")


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """An object for each row, with null for what is missing."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def print_records(key: str, table: "pd.DataFrame", as_json: bool) -> None:
    if as_json:
        print_json({key: records(table)})
    else:
        print_table(table)


def save_text(parts: Iterable[str], path: Path) -> None:
    """As UTF-8. The file appears only when it is whole."""
    from cctk.atomic_write import replacing

    with replacing(path) as file:
        file.writelines(part.encode() for part in parts)


def save_table(table: "pd.DataFrame", path: Path) -> None:
    """In the format that the name says. The file appears only when it is whole."""
    from cctk.atomic_write import replacing
    from cctk.formats import files

    write = files.writer(path.suffix)
    with replacing(path) as file:
        write(table, file)
    tell(f"Wrote {len(table):,} rows to {path}.")


def tell(*messages: str | None) -> None:
    """Warnings, errors or notes, which must not mix with the result. An empty one is not said."""
    for message in filter(None, messages):
        print(_inert(message), file=sys.stderr)


class ProgressLine:
    """Call it with a fraction and a stage. It redraws one line, or logs one now and then."""

    LOG_SECONDS = 10.0

    def __init__(self) -> None:
        self._logged_at = -self.LOG_SECONDS
        self._redraws = sys.stderr.isatty()

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._redraws:
            self._redraw("")

    def __call__(self, fraction: float, stage: str) -> None:
        line = _inert(f"{fraction:4.0%} {stage}")
        if self._redraws:
            self._redraw(line)
        elif time.monotonic() - self._logged_at >= self.LOG_SECONDS:
            self._logged_at = time.monotonic()
            print(line, file=sys.stderr, flush=True)

    def _redraw(self, line: str) -> None:
        """With spaces, since Windows' older console prints an escape code as it is."""
        width = shutil.get_terminal_size().columns - 1  # A wrapped line cannot be redrawn.
        print(f"\r{' ' * width}\r{line[:width]}", end="", file=sys.stderr, flush=True)


def _inert(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
