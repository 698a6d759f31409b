"""Files on their way between a page and a worker."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from cctk.errors import InputError
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace.workspace import TRANSFERS_FOLDER, Workspace

KEEP_SECONDS = 24 * 3600
_MAX_STEM_BYTES = 150
_OF_STUDY = "study-"


def save_uploads(
    workspace: Workspace, uploads: Iterable[tuple[str, BinaryIO]], study: Study | None = None
) -> list[Path]:
    """All of the files or none, each under its own name. Those of a `study` are deleted with it."""
    folder = new_folder(workspace, study)
    try:
        return [_save(folder, name, content) for name, content in uploads]
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def discard(paths: Sequence[Path]) -> None:
    """Delete files of this module, with the folder that was made for them."""
    for folder in {path.parent for path in paths}:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(workspace: Workspace) -> None:
    """Delete what is over a day old, and the files of studies that have been deleted."""
    # Folders are listed first, so that a study that is made meanwhile keeps its files.
    folders = list(workspace.folder(TRANSFERS_FOLDER).iterdir())
    kept = tuple(f"{_OF_STUDY}{study.pk}-" for study in studies.all_studies(workspace))
    for folder in folders:
        is_orphan = folder.name.startswith(_OF_STUDY) and not folder.name.startswith(kept)
        with suppress(FileNotFoundError):  # Another process has swept it.
            if is_orphan or folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _save(folder: Path, name: str, content: BinaryIO) -> Path:
    """The name is kept as far as a disk allows."""
    given = PurePosixPath(name.replace("\\", "/").replace("\0", "").replace(":", "_"))
    stem = given.stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip(".") or "upload"
    path = folder / f"{stem}{given.suffix[:10]}"
    if path.exists():
        raise InputError(f'Two of the files are named "{path.name}". Rename one of them.')
    content.seek(0)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    return path


def new_folder(workspace: Workspace, study: Study | None = None) -> Path:
    sweep(workspace)
    prefix = f"{_OF_STUDY}{study.pk}-" if study else "files-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=workspace.folder(TRANSFERS_FOLDER)))
