"""A study's line in a list. The database counts, so that listing needs none of the statistics."""

from cctk.models.config import RunConfig
from cctk.services.study.studies import Study
from cctk.store import study_rows


def in_brief(study: Study) -> dict[str, object]:
    with study.db.read() as tx:
        size = study_rows.size(tx, study.pk)
    named = {"name": study.name, "scheme": study.scheme.name, "state": study.state}
    return {**named, **size, "runs": finished_runs(study)}


def finished_runs(study: Study) -> int:
    """Of those that predict toxicity."""
    with study.db.read() as tx:
        configs = study_rows.finished_run_configs(tx, study.pk)
    return sum(RunConfig.from_json(config).goal.is_toxicity for config in configs)
