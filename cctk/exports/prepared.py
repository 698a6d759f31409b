"""Exports that a worker writes for a page, and whether one still stands for its study."""

import time
from pathlib import Path
from typing import Any, Literal

from cctk.atomic_write import replacing
from cctk.exports import writing
from cctk.services.background import job_files, jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.study import activity, dataset, studies, tags
from cctk.services.study.selection import Selection
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint

State = Literal["unfinished", "current", "overtaken", "outdated", "gone"]
"""While people are rating no file is current for long. It is `overtaken`, and still offered."""

_JOB = "export_study"
_RATING_PAUSE_SECONDS = 60
_OVERTAKEN_SECONDS = 600


def queue(study: Study, kind: str, file_name: str, **options: Any) -> int:
    """The job's result has the file's `path`, a table's number of `rows`, and any `notes`.

    A release has the option `attributes`, and the paper `filters`.
    """
    path = job_files.new_folder(study.workspace, study) / file_name
    arguments = {"kind": kind, "name": file_name, "path": str(path), **options}
    with study.db.write() as tx:
        return jobs.add(tx, _JOB, arguments, lane="short", study_pk=study.pk)


def run(claim: Claim) -> dict[str, Any]:
    study, kind, path = claim.study, claim.arguments["kind"], claim.arguments["path"]
    claim.report(0.0, f"Writing the {kind}")
    version = _version(study, kind)  # Taken first, so that a change during the writing counts.
    is_busy = activity.is_rated_since(study, time.time() - _RATING_PAUSE_SECONDS)
    result = {"path": path, "rows": None, "version": version, "is_busy": is_busy}
    if kind == "paper":
        from cctk.exports.paper.folder import Paper  # Slow to import, and no page needs it.

        paper = Paper.of(
            study, Selection.from_json(claim.arguments["filters"]), progress=claim.report
        )
        with replacing(Path(path)) as file:
            paper.write_zip(file)
        return result | {"notes": paper.notes}
    attributes = claim.arguments.get("attributes", ())
    return result | {"rows": writing.export(study, kind, Path(path), attributes)}


def latest(study: Study, kind: str, file_name: str, **options: Any) -> tuple[Job | None, State]:
    job = jobs.latest(study.workspace, _JOB, study.pk, name=file_name, **options)
    if job is None or job.status != "done":
        return job, "unfinished"
    if not path_of(job).exists():
        return job, "gone"
    if job.result["version"] == _version(study, kind):
        return job, "current"
    is_recent = time.time() < (job.finished_at or 0) + _OVERTAKEN_SECONDS
    if job.result["is_busy"] and is_recent and activity.is_rated_since(study, job.started_at or 0):
        return job, "overtaken"
    return job, "outdated"


def path_of(job: Job) -> Path:
    return Path(job.result["path"])


def _version(study: Study, kind: str) -> str:
    study = studies.get_by_pk(study.workspace, study.pk)
    parts: list[object] = [dataset.version(study), tags.version(study)]
    if kind not in writing.TABLES:
        parts.append(activity.beside_the_dataset(study))
    return fingerprint(parts)
