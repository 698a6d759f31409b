"""What is going on in a study, found without loading its data."""

from cctk.schemes.scheme import ARMS
from cctk.services.study import setup
from cctk.services.study.studies import Study
from cctk.store import change_marks, study_rows


def is_rated_since(study: Study, moment: float) -> bool:
    with study.db.read() as tx:
        return change_marks.is_rated_since(tx, study.pk, moment)


def beside_the_dataset(study: Study) -> object:
    """A value that changes with what an archive holds besides comments, ratings and labels."""
    with study.db.read() as tx:
        return change_marks.beside_the_dataset(tx, study.pk)


def uses_both_arms(study: Study) -> bool:
    """An arm counts if the study collects ratings in it, or already has ratings or labels there."""
    others = set(ARMS) - set(setup.of(study).arms)
    with study.db.read() as tx:
        return all(study_rows.has_ratings_or_labels(tx, study.pk, arm) for arm in others)
