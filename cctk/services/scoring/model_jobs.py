"""Jobs that use a saved model, and the uploads that they read."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cctk.errors import NotFoundError
from cctk.services.background import job_files, jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.runs import runs
from cctk.services.scoring import saved_models
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.workspace.workspace import Workspace


class Upload(NamedTuple):
    name: str
    content: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.name.encode() + self.content).hexdigest()[:16]


def add(model: SavedModel, kind: str, upload: Upload | None, **arguments: Any) -> int:
    study = model.run.study
    arguments |= {"run": model.run.key, "fold": model.fold}
    if upload:
        files = [(upload.name, io.BytesIO(upload.content))]
        [path] = job_files.save_uploads(study.workspace, files, study)
        arguments["upload"] = str(path.relative_to(study.workspace.home))
        arguments["digest"] = upload.digest
    with study.db.write() as tx:
        runs.require_stored(tx, model.run)
        return jobs.add(tx, kind, arguments, lane="short", study_pk=study.pk)


def latest(model: SavedModel, kind: str, upload: Upload | None, **arguments: Any) -> Job | None:
    """The newest job that `add` made from these. Without an upload, one on any file."""
    study = model.run.study
    arguments |= {"run": model.run.key, "fold": model.fold}
    if upload:
        arguments["digest"] = upload.digest
    return jobs.latest(study.workspace, kind, study.pk, **arguments)


def file_name(job: Job) -> str | None:
    return Path(job.arguments["upload"]).name if "upload" in job.arguments else None


def uploaded(workspace: Workspace, arguments: Mapping[str, Any]) -> Path:
    """The file of the job with these arguments. It is kept for a day, with all beside it."""
    return workspace.home / arguments["upload"]


def model_of(claim: Claim) -> SavedModel:
    for run in runs.all_runs(claim.study):
        if run.key == claim.arguments["run"]:
            return saved_models.of(run, claim.arguments["fold"])
    raise NotFoundError("This run has been deleted. Choose another.")
