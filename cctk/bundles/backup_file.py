"""A backup: a ZIP file with a manifest, the database as SQLite, and the studies' files."""

import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import cctk
from cctk.atomic_write import replacing
from cctk.errors import ConflictError, InputError, UnavailableError

FORMAT = "cctk-backup"
VERSION = 1

_MANIFEST, _DATABASE, _STUDIES = "backup.json", "cctk.sqlite3", "studies"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)


def write(path: Path, database: Path, studies: Path, scratch: Path | None = None) -> None:
    """The file is read back before it replaces an earlier one. `scratch` is as in `replacing`."""
    manifest = {"format": FORMAT, "version": VERSION, "release": cctk.__version__}
    with (
        # Private: it holds password hashes and annotators' ids.
        replacing(path, mode=0o600, check=_read_back, scratch=scratch) as backup,
        zipfile.ZipFile(backup, "w", strict_timestamps=False) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.write(database, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        for file in sorted(file for file in studies.rglob("*") if file.is_file()):
            with suppress(FileNotFoundError):  # A run was deleted meanwhile.
                archive.write(file, Path(_STUDIES, file.relative_to(studies)))


def _read_back(path: Path) -> None:
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        if archive.testzip() is None:
            return
    raise UnavailableError(
        "The backup did not read back as it was written, so it replaced nothing. Check the disk."
    )


def is_backup(path: Path) -> bool:
    with suppress(OSError, *_DAMAGE), zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
    return False


def damaged(path: Path) -> InputError:
    return InputError(
        f"{path.name} is damaged, or is not a backup of a workspace. Nothing was changed. Try an "
        "earlier backup. If it is a study's archive, import it instead (cctk import FILE)."
    )


def unpack(path: Path, folder: Path) -> tuple[Path, Path]:
    """Unpack a backup, and return its database and its folder of studies' files."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > VERSION:
                raise ConflictError(
                    f"{path.name} was made by a newer release of CCTK. Upgrade CCTK to restore it."
                )
            archive.getinfo(_DATABASE)
            archive.extractall(folder)
    except (*_DAMAGE, KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error
    (folder / _STUDIES).mkdir(exist_ok=True)
    return unpacked(folder)


def unpacked(folder: Path) -> tuple[Path, Path]:
    """Where `unpack` puts the database and the studies' files."""
    return folder / _DATABASE, folder / _STUDIES
