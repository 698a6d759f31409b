"""Reading and writing a table in whichever format a file's name says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits, shapes, tools
from cctk.formats.decoding import WINDOWS, EncodingError
from cctk.formats.filetypes import delimited, excel, packed, parquet, records
from cctk.formats.sheet import HeaderFit, Sheet, TableFile
from cctk.formats.tools import convokit, doccano, release_bundle

FILE_TYPES = (delimited, excel, records, parquet)
"""Each has its `ENDINGS` and a `read` that makes a `Sheet` of a `TableFile`."""

_READERS = {ending: kind.read for kind in FILE_TYPES for ending in kind.ENDINGS}
READABLE = (*_READERS, ".zst")
"""The endings of a file of one table. Reddit's dumps may also have no ending."""

Writer = Callable[[pd.DataFrame, BinaryIO], None]
WRITERS: dict[str, Writer] = {
    ".csv": delimited.write,
    ".xlsx": excel.write,
    ".jsonl": records.write,
    ".parquet": partial(pd.DataFrame.to_parquet, index=False),
    ".tsv": partial(delimited.write, separator="\t"),
}


def read(path: Path, header_fit: HeaderFit, encoding: str | None = None) -> Sheet:
    """The table of one file."""
    return _read(TableFile(path, path.name, header_fit, encoding))


def read_all(
    path: Path,
    header_fit: HeaderFit,
    encoding: str | None = None,
    no_header: bool = False,
    mapping: Sequence[tuple[str, str]] = (),
) -> list[Sheet]:
    """What an import reads of a path, which may be a ZIP file or a folder of several tables.

    `mapping` holds the `(role, column)` pairs that the user gave.
    """
    file = TableFile(path, path.name, header_fit, encoding, no_header, tuple(mapping))
    try:
        if path.is_dir():
            return _read_folder(file)
        if path.suffix.lower() == ".zip":
            return _read_zip(file)
        return [] if convokit.is_side_file(path) else [_read(file)]
    except EncodingError as error:
        if encoding:
            raise
        raise InputError(
            f"{error} Or name its encoding, such as mac_roman or cp1251 (--encoding NAME)."
        ) from None


def writer(suffix: str) -> Writer:
    if suffix.lower() not in WRITERS:
        raise InputError(
            f"The file's name says which format to write. End it in one of {', '.join(WRITERS)}."
        )
    return WRITERS[suffix.lower()]


def _read(file: TableFile) -> Sheet:
    sheet = _table(file)
    nests = sheet.format in ("JSON", "Parquet")
    if nests:
        shapes.open_objects(sheet)
    tools.prepare(sheet, file)
    if nests and not sheet.roles:
        shapes.open_lists(sheet)
    sheet.warnings += _doubts(sheet, file)
    return sheet


def _table(file: TableFile) -> Sheet:
    _check_size(file)
    ending = file.path.suffix.lower()
    if ending in _READERS:
        return _READERS[ending](file)
    if ending == ".zst" and not file.path.stem.lower().endswith(".zst"):
        with TemporaryDirectory() as folder:
            unpacked = packed.unpack_zstd(file.path, file.name, Path(folder))
            return _table(replace(file, path=unpacked))
    if records.starts_like_json(file.path):
        return records.read(file)
    raise InputError(
        f"{file.name} is not a kind of file that can be imported. Its name must end in one "
        f"of {', '.join(READABLE)}."
    )


def _check_size(file: TableFile) -> None:
    if not file.path.is_file():
        problem = "is a folder. Name the files in it" if file.path.is_dir() else "does not exist"
        raise InputError(f"{file.path} {problem}.")
    size = file.path.stat().st_size
    limits.check(file.name, size, limits.MAX_FILE_BYTES, "bytes")
    if not size:
        raise InputError(f"{file.name} is empty. Save or export it again.")


def _read_folder(folder: TableFile) -> list[Sheet]:
    """A release bundle or a ConvoKit corpus. In any other folder, the user names the files."""
    if release_bundle.is_bundle(folder.path):
        tables = release_bundle.tables(folder.path)
        sheets = [_read(_inside(folder, path)) for path in tables]
        release_bundle.prepare(sheets, folder)
        return sheets
    if utterances := convokit.utterances(folder.path):
        return [_read(_inside(folder, utterances))]
    raise InputError(f"{folder.path} is a folder. Name the files in it.")


def _read_zip(file: TableFile) -> list[Sheet]:
    _check_size(file)
    with TemporaryDirectory() as unpacked:
        paths = packed.unpack_zip(file.path, Path(unpacked))
        for folder in sorted({path.parent for path in paths}):
            if release_bundle.is_bundle(folder) or convokit.utterances(folder):
                return _read_folder(replace(file, path=folder))
        # A .txt file among others is as likely to be a licence as a table.
        tables = [path for path in paths if path.suffix.lower() in _READERS.keys() - {".txt"}]
        if not tables or tables != paths or len({path.parent for path in paths}) > 1:
            raise InputError(
                f"{file.name} is not a study's archive, a release bundle or one folder of tables. "
                "Unpack it and import the files inside; or if it is a backup of a workspace, "
                "restore it (cctk restore FILE)."
            )
        sheets = [_read(_inside(file, path)) for path in tables]
    doccano.name_members(sheets)
    return sheets


def _inside(container: TableFile, path: Path) -> TableFile:
    return replace(container, path=path, name=f"{container.name}/{path.name}")


def _doubts(sheet: Sheet, file: TableFile) -> Iterator[str]:
    if sheet.encoding == WINDOWS and not file.encoding:
        yield (
            f"{sheet.name} is not Unicode, and was read as {WINDOWS}. If its language is not "
            "Western European, save it as UTF-8 or name its encoding (--encoding NAME)."
        )
    if sheet.short_row:
        widest = "the widest row" if file.no_header else "the header"
        yield (
            f"{sheet.place(sheet.short_row)} has fewer cells than {widest}, and the rest were "
            "read as empty. A text with a line break or the separator in it needs double quotes "
            "around it."
        )
    if not sheet.cells.empty and sheet.cells.iat[-1, 0].strip() == "```":
        yield f"{sheet.place(sheet.cells.index[-1])} ends a block of Markdown. Delete it."
