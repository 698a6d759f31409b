"""A study's archive: a ZIP file with a manifest, one Parquet file a table, and the study's files.

An archive may come from anyone, so nothing in it is trusted: not its paths, nor its sizes.
"""

import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

import cctk
from cctk.errors import InputError, UnavailableError
from cctk.formats import limits
from cctk.formats.filetypes import parquet

FORMAT = "cctk-study"
VERSION = 3
"""Rises whenever an earlier release could not read all of an archive. All versions are read."""

_MANIFEST, _TABLES, _FILES = "cctk-study.json", "tables/", "files/"
_MAX_MANIFEST_BYTES = 1024**2
_BATCH_ROWS = 2_000
_BYTES_A_VALUE = 4
_UNSAFE_PART = re.compile(r"[. ]*|.*[\\:\x00-\x1f].*", re.DOTALL)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, pa.ArrowException)


def write(
    file: BinaryIO,
    tables: Iterable[tuple[str, pa.Schema, Iterable[pa.RecordBatch]]],
    folder: Path,
    parts: Iterable[Path],
) -> None:
    """`parts` are the folders inside the study's `folder` whose files are packed."""
    import pyarrow.parquet as pq

    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for name, schema, batches in tables:
            with (
                archive.open(f"{_TABLES}{name}.parquet", "w", force_zip64=True) as member,
                pq.ParquetWriter(member, schema, compression="zstd") as writer,
            ):
                for batch in batches:
                    writer.write_batch(batch)
        for path in sorted(path for part in parts for path in part.rglob("*") if path.is_file()):
            with suppress(FileNotFoundError):  # A run was deleted meanwhile.
                archive.write(path, _FILES + path.relative_to(folder).as_posix())
        manifest = {"format": FORMAT, "version": VERSION, "release": cctk.__version__}
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))


def is_archive(path: Path) -> bool:
    """By its contents, since it may have been given any name."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if {_MANIFEST, f"{_TABLES}studies.parquet"} & set(archive.namelist()):
            return True
    return False


@contextmanager
def opened(path: Path) -> Iterator["Archive"]:
    """Damage that is met inside the block is reported as the archive's."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield Archive(path.name, archive)
    except _DAMAGE as error:
        raise damaged(path.name, str(error)) from error


def damaged(name: str, cause: str) -> InputError:
    return InputError(
        f"{name} is damaged ({cause[:200]}). Export or copy it again. Nothing was imported."
    )


class Archive:
    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        self.name, self._zip = name, archive
        self._check_manifest()
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check(name, len(members), limits.MAX_ARCHIVE_FILES, "files")
        self._bytes = sum(member.file_size for member in members)
        limits.check(name, self._bytes, limits.MAX_ARCHIVE_BYTES, "bytes when unpacked")
        self._files = [member for member in members if member.filename.startswith(_FILES)]
        for member in self._files:
            if any(_UNSAFE_PART.fullmatch(part) for part in member.filename.split("/")):
                raise damaged(name, f'the path "{member.filename}" leads out of the study')
        self.tables = {
            Path(member.filename).stem: member
            for member in members
            if member.filename.startswith(_TABLES)
        }
        for member in self.tables.values():
            self._check_table(member)

    def size_of(self, table: str) -> int:
        import pyarrow.parquet as pq

        if table not in self.tables:
            return 0
        with self._zip.open(self.tables[table]) as member:
            rows: int = pq.read_metadata(member).num_rows
        limits.check(self.name, rows, limits.MAX_RATINGS, "rows in a table")
        return rows

    def batches(self, table: str) -> Iterator[pa.RecordBatch]:
        import pyarrow.parquet as pq

        if not self.size_of(table):
            return
        with self._zip.open(self.tables[table]) as member:
            yield from pq.ParquetFile(member).iter_batches(_BATCH_ROWS, use_threads=False)

    def unpack_files(self, folder: Path) -> Iterator[float]:
        """Gives the fraction that is done after each file."""
        if self._bytes > shutil.disk_usage(folder).free:
            raise UnavailableError(
                f"{self.name} needs {self._bytes / 1024**3:.1f} GiB, which the workspace's disk "
                "does not have. Make room and try again. Nothing was imported."
            )
        for done, member in enumerate(self._files, start=1):
            path = folder / member.filename.removeprefix(_FILES)
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._zip.open(member) as source, path.open("wb") as destination:
                shutil.copyfileobj(source, destination)
            yield done / len(self._files)

    def _check_table(self, member: zipfile.ZipInfo) -> None:
        """A study grows by many imports, so one file's limits on cells do not apply to it."""
        with self._zip.open(member) as source:
            # Every value takes room when unpacked, also a number or an empty one.
            for cells, size, _ in parquet.measure(source):
                size_in_all = size + cells * _BYTES_A_VALUE
                limits.check(self.name, size_in_all, limits.MAX_UNPACKED_BYTES, "bytes in a table")

    def _check_manifest(self) -> None:
        try:
            with self._zip.open(_MANIFEST) as member:
                version = int(json.loads(member.read(_MAX_MANIFEST_BYTES))["version"])
        except (KeyError, TypeError, ValueError, OverflowError):
            raise damaged(self.name, "with no manifest, it is not a study's archive") from None
        if version > VERSION:
            raise InputError(
                f"{self.name} has format version {version}, and this CCTK reads up to {VERSION}. "
                "Upgrade CCTK to import it."
            )
