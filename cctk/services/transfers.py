"""Files on their way between a page and a worker, and the jobs that import them."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from cctk.errors import InputError
from cctk.services import imports, jobs, studies
from cctk.services.imports import ImportOptions, ImportReport
from cctk.services.jobs import Claim, Job
from cctk.services.studies import Study
from cctk.services.workspace import TRANSFERS_FOLDER, Workspace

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


def queue_import(
    workspace: Workspace, study_name: str, paths: Sequence[Path], options: ImportOptions
) -> int:
    """When the job is done, `take_report` gives what it found."""
    arguments = {"study": study_name, "paths": list(map(str, paths)), "options": asdict(options)}
    with workspace.db.write() as tx:
        return jobs.add(tx, "import_files", arguments, lane="short")


def run_import(claim: Claim) -> dict[str, Any]:
    paths = [Path(path) for path in claim.arguments["paths"]]
    options = _options(claim.arguments["options"])
    report = imports.attempt(
        claim.workspace, claim.arguments["study"], paths, options, claim.report
    )
    if not options.dry_run and not report.refused:
        discard(paths)
    # A report quotes its files, and a job's row would keep that after the study has gone.
    path = new_folder(claim.workspace) / "report.json"
    path.write_text(json.dumps(report.to_json()), encoding="utf-8")
    return {"report": str(path)}


def take_report(job: Job) -> ImportReport:
    """The report of an import's job that is done. It can be taken once."""
    path = Path(job.result["report"])
    if not path.is_file():
        raise InputError("The report of this import is no longer kept. See the study's history.")
    report = ImportReport.from_json(json.loads(path.read_text(encoding="utf-8")))
    discard([path])
    return report


def _options(stored: Mapping[str, Any]) -> ImportOptions:
    """JSON has made lists of the pairs."""
    values: dict[str, Any] = {
        name: tuple(map(tuple, value)) if isinstance(value, list) else value
        for name, value in stored.items()
    }
    return ImportOptions(**values)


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
