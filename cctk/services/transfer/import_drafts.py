"""Uploaded files and what the researcher has said about them, until they are imported.

A draft is a folder in the workspace, so it outlasts a reload. It is deleted after a day.
"""

import json
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter

from cctk.atomic_write import replacing
from cctk.errors import InputError
from cctk.services.background import job_files, jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.study import studies
from cctk.services.transfer import import_history, imports
from cctk.services.transfer.import_report import ImportReport
from cctk.services.transfer.imports import ImportOptions
from cctk.services.workspace.versions import fingerprint
from cctk.services.workspace.workspace import TRANSFERS_FOLDER, Workspace

_JOB = "import_files"
_NAME = re.compile(r"files-\w+")
_STATE = ".draft.json"  # No upload's name begins with a dot.
_QUICK_BYTES = 300_000
"""Text files up to this size are previewed in the server. Others would stall its annotators."""
_TEXT = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson")
GONE = "The uploaded files are no longer kept. Upload them again."


@dataclass(frozen=True)
class Answer:
    says: str
    options: ImportOptions
    """The options that result from this answer and all earlier ones."""


@dataclass(frozen=True)
class Draft:
    folder: Path
    files: tuple[str, ...]
    study: str
    answers: tuple[Answer, ...] = ()

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def paths(self) -> list[Path]:
        return [self.folder / file for file in self.files]

    @property
    def options(self) -> ImportOptions:
        return self.answers[-1].options if self.answers else ImportOptions()

    @property
    def version(self) -> str:
        return fingerprint(self.name, self.files, self.study, asdict(self.options))


# They turn what `asdict` wrote back into records.
_DRAFT, _REPORT = TypeAdapter(Draft), TypeAdapter(ImportReport)


def start(workspace: Workspace, uploads: Iterable[tuple[str, BinaryIO]]) -> Draft:
    """A new draft. Its study is named after the first file, until the researcher renames it."""
    paths = job_files.save_uploads(workspace, uploads)
    study = paths[0].stem[: studies.MAX_NAME_LENGTH].strip()
    return _save(Draft(paths[0].parent, tuple(path.name for path in paths), study))


def find(workspace: Workspace, name: str) -> Draft | None:
    if not _NAME.fullmatch(name):
        return None
    folder = workspace.folder(TRANSFERS_FOLDER) / name
    try:
        state = json.loads((folder / _STATE).read_text(encoding="utf-8"))
    except OSError:
        return None
    return _DRAFT.validate_python(state | {"folder": folder})


def add_files(workspace: Workspace, draft: Draft, uploads: Iterable[tuple[str, BinaryIO]]) -> Draft:
    paths = job_files.save_uploads(workspace, uploads)
    try:
        if twice := [path.name for path in paths if (draft.folder / path.name).exists()]:
            raise InputError(f'"{twice[0]}" is here already. Rename it, or start over.')
        for path in paths:
            shutil.move(path, draft.folder)
    finally:
        job_files.discard(paths)
    return _save(replace(draft, files=(*draft.files, *(path.name for path in paths))))


def keep_scheme(workspace: Workspace, draft: Draft, name: str, content: BinaryIO) -> Draft:
    """Read the files with an uploaded scheme."""
    (path,) = job_files.save_uploads(workspace, [(name, content)])
    kept = shutil.move(path.parent, draft.folder / f".{path.parent.name}")
    return answer(draft, f"The scheme is {path.name}.", scheme=str(Path(kept, path.name)))


def choose_study(draft: Draft, name: str) -> Draft:
    return _save(replace(draft, study=name.strip()))


def answer(draft: Draft, says: str, /, **options: Any) -> Draft:
    given = Answer(says, replace(draft.options, **options))
    return _save(replace(draft, answers=(*draft.answers, given)))


def take_back(draft: Draft) -> Draft:
    """Forget the last answer."""
    return _save(replace(draft, answers=draft.answers[:-1]))


def discard(workspace: Workspace, draft: Draft) -> None:
    _cancel_preview(workspace, draft)
    job_files.discard(draft.paths)


def preview(workspace: Workspace, draft: Draft) -> ImportReport | Job:
    """What importing would do now; or the job that is finding that out, or has failed to."""
    study, last = studies.find(workspace, draft.study), importing(workspace, draft.name)
    imported = import_history.table(study)["import"].tolist() if study else []
    asked = fingerprint(draft.version, study and study.pk, imported, last and last.pk)
    path = draft.folder / f".report-{asked}.json"
    with suppress(FileNotFoundError):
        return _REPORT.validate_python(json.loads(path.read_text(encoding="utf-8")))
    options = replace(draft.options, dry_run=True)
    if _is_quick(draft):
        report = imports.attempt(workspace, draft.study, draft.paths, options)
        _write(path, report.to_json())
        return report
    if job := jobs.latest(workspace, _JOB, None, report=str(path)):
        return job
    _cancel_preview(workspace, draft)
    return jobs.get(workspace, _queue(workspace, draft, options, report=str(path)))


def preview_again(workspace: Workspace, draft: Draft, job: Job) -> None:
    """Queue the preview again, after its job was cancelled or failed."""
    options = replace(draft.options, dry_run=True)
    _queue(workspace, draft, options, report=job.arguments["report"])


def queue(workspace: Workspace, draft: Draft, seen: ImportReport) -> int:
    """Queue the import. `seen` is the preview's version: an import that differs is refused."""
    if not all(path.exists() for path in draft.paths):
        raise InputError(GONE)
    if (job := importing(workspace, draft.name)) and not job.is_over:
        return job.pk
    return _queue(workspace, draft, replace(draft.options, seen=seen.version))


def importing(workspace: Workspace, name: str) -> Job | None:
    """The last job that was to import this draft. Once it is done, see `report_of`."""
    return jobs.latest(workspace, _JOB, None, draft=name, is_preview=False)


def report_of(job: Job) -> ImportReport:
    return _REPORT.validate_python(job.result)


def run(claim: Claim) -> dict[str, Any]:
    paths = [Path(path) for path in claim.arguments["paths"]]
    options = TypeAdapter(ImportOptions).validate_python(claim.arguments["options"])
    if not all(path.exists() for path in paths):
        raise InputError(GONE)
    report = imports.attempt(
        claim.workspace, claim.arguments["study"], paths, options, claim.report
    )
    # A report quotes its files, and a job's row would keep that after the study has gone.
    if options.dry_run:
        _write(Path(claim.arguments["report"]), report.to_json())
        return {}
    if report.refused:
        raise InputError("The files no longer fit the study. Nothing was imported.")
    job_files.discard(paths)
    return replace(report, files=[], warnings=[]).to_json()


def _queue(workspace: Workspace, draft: Draft, options: ImportOptions, **more: str) -> int:
    arguments = {
        "draft": draft.name,
        "is_preview": options.dry_run,
        "study": draft.study,
        "paths": list(map(str, draft.paths)),
        "options": asdict(options),
    }
    with workspace.db.write() as tx:
        return jobs.add(tx, _JOB, arguments | more, lane="short")


def _cancel_preview(workspace: Workspace, draft: Draft) -> None:
    if job := jobs.latest(workspace, _JOB, None, draft=draft.name, is_preview=True):
        jobs.cancel(workspace, job.pk)


def _is_quick(draft: Draft) -> bool:
    is_text = all(path.suffix.lower() in _TEXT for path in draft.paths)
    return is_text and sum(path.stat().st_size for path in draft.paths) <= _QUICK_BYTES


def _save(draft: Draft) -> Draft:
    _write(draft.folder / _STATE, asdict(draft) | {"folder": draft.name})
    return draft


def _write(path: Path, document: Mapping[str, Any]) -> None:
    if not path.parent.is_dir():
        raise InputError(GONE)
    with replacing(path) as file:
        file.write(json.dumps(document).encode())
