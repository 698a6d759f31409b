"""Whether a study has two arms, found without loading its data."""

from cctk.schemes.scheme import ARMS
from cctk.services.study import setup
from cctk.services.study.studies import Study
from cctk.store import study_rows


def has_both(study: Study) -> bool:
    """An arm counts if the study collects ratings in it, or already has ratings or labels there."""
    others = set(ARMS) - set(setup.of(study).arms)
    with study.db.read() as tx:
        return all(study_rows.has_ratings_or_labels(tx, study.pk, arm) for arm in others)
