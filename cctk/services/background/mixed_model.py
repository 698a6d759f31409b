"""The mixed model as a job. It is handed the ratings that the page shows, as bare numbers."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from cctk.errors import NotFoundError
from cctk.services.background import job_files, jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.study.selection import Selected, Selection
from cctk.services.workspace.versions import fingerprint
from cctk.stats import mixed, mixed_process
from cctk.stats.mixed import MixedModel
from cctk.stats.rated import Integers

_JOB = "mixed_model"


def queue(selected: Selected, selection: Selection, *, held: bool = False) -> int:
    study = selected.data.study
    path = job_files.new_folder(study.workspace, study) / "ratings.npy"
    np.save(path, _table(selected))
    arguments = {"path": str(path), "ratings": _digest(selected), "filters": fingerprint(selection)}
    with study.db.write() as tx:
        return jobs.add(tx, _JOB, arguments, lane="short", study_pk=study.pk, held=held)


def run(claim: Claim) -> dict[str, Any]:
    path = Path(claim.arguments["path"])
    if not path.exists():
        raise NotFoundError("The ratings that were set aside for this fit are gone. Fit it again.")
    claim.report(0.0, "Fitting the mixed model")
    found = mixed_process.fit(np.load(path))
    job_files.discard([path])
    return asdict(found)


def fit_here(selected: Selected) -> MixedModel:
    """For a study that is in no database. Never call it in the server."""
    return mixed_process.fit(_table(selected))


def latest(selected: Selected, selection: Selection) -> tuple[Job | None, bool]:
    """The newest job on these very ratings, or else under these filters; and which of the two."""
    study = selected.data.study
    if job := _on_these_ratings(selected):
        return job, True
    return jobs.latest(study.workspace, _JOB, study.pk, filters=fingerprint(selection)), False


def fitted(selected: Selected) -> MixedModel | None:
    """What a job has found on these very ratings."""
    job = _on_these_ratings(selected) if selected.data.is_stored else None
    return result(job) if job and job.status == "done" else None


def result(job: Job) -> MixedModel:
    return MixedModel.from_fields(job.result)


def _on_these_ratings(selected: Selected) -> Job | None:
    study = selected.data.study
    return jobs.latest(study.workspace, _JOB, study.pk, ratings=selected.once(_digest))


def _table(selected: Selected) -> Integers:
    return mixed.table(selected.arms, selected.data.study.scheme)


def _digest(selected: Selected) -> str:
    return hashlib.sha256(_table(selected).tobytes()).hexdigest()[:32]
