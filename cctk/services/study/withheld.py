"""Comments whose text is withheld: they count in statistics, but nobody can read them."""

from cctk.errors import ConflictError
from cctk.services.study.studies import Study
from cctk.store import dataset_rows

_ADVICE = "Import a file with their comment_id and text to add them."


def require_texts(study: Study, work: str) -> None:
    """Refuse `work`, such as "Training", where the study's comments all have only an id."""
    withheld, comments = _count(study)
    if withheld and withheld == comments:
        raise ConflictError(
            f"{work} needs the comments' texts, and this study has only their ids. {_ADVICE}"
        )


def note(study: Study, work: str) -> str | None:
    """That `work` leaves some comments out, if it does."""
    withheld, comments = _count(study)
    if not withheld:
        return None
    return f"{work} leaves out the comments with no text: {withheld:,} of {comments:,}. {_ADVICE}"


def _count(study: Study) -> tuple[int, int]:
    with study.db.read() as tx:
        return dataset_rows.withheld_texts(tx, study.pk)
