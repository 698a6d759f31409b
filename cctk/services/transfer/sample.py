"""The sample study, which ships in the package and needs no network."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from cctk.models.config import RunConfig
from cctk.sample import simulation
from cctk.services.runs import run_queue, runs
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import Workspace

FIRST_MODELS = ("tfidf", "ca-tfidf")


def open_sample(workspace: Workspace, *, held: bool = False) -> tuple[Study, list[runs.Run]]:
    """The sample study, made if it is missing, and the runs that making it queued."""
    existing = studies.all_studies(workspace)
    if study := next((study for study in existing if study.is_sample), None):
        return study, []
    taken = {study.name for study in existing}
    names = ("sample" if number == 1 else f"sample-{number}" for number in count(1))
    name = next(name for name in names if name not in taken)
    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, "sample-comments.csv"), Path(scratch, "simulated-ratings.csv")]
        simulation.comments().to_csv(paths[0], index=False)
        simulation.ratings().to_csv(paths[1], index=False)
        options = ImportOptions(origin="sample", source="simulated")
        is_new = import_files(workspace, name, paths, options).is_new
    study = studies.get(workspace, name)
    configs = [RunConfig(model) for model in FIRST_MODELS]
    return study, run_queue.queue(study, configs, "cpu", held=held, lane="short") if is_new else []
