"""Noticing cheaply that something in a study has changed."""

from cctk.services.study.studies import Study
from cctk.store import change_marks


def is_rated_since(study: Study, moment: float) -> bool:
    with study.db.read() as tx:
        return change_marks.is_rated_since(tx, study.pk, moment)


def beside_the_dataset(study: Study) -> object:
    """A value that changes with what an archive holds besides comments, ratings and labels."""
    with study.db.read() as tx:
        return change_marks.beside_the_dataset(tx, study.pk)
