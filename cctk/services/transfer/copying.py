"""A new study with a pilot's settings, and a sample of comments."""

from collections.abc import Sequence
from dataclasses import dataclass

from cctk.errors import ConflictError, InputError
from cctk.services.annotation import checks, documents, languages
from cctk.services.study import conditions, dataset, questionnaire, setup, studies
from cctk.services.study.studies import Study
from cctk.services.transfer import staging
from cctk.store import change_marks, study_rows
from cctk.store.annotation import copies
from cctk.wording import count

_COPIED = (setup.SECTION, languages.SECTION)
"""The sections of the settings that a copy keeps."""


@dataclass(frozen=True)
class Sample:
    source: Study
    """The study that the comments come from."""
    size: int | None = None
    """None takes all that meet the conditions."""
    seed: int = 0
    conditions: Sequence[str] = ()
    """Such as `switch=up`, `score:api>0.5`, `text~thanks` (contains) or `parent!=` (has one)."""


def copy(pilot: Study, name: str, sample: Sample) -> tuple[Study, int]:
    """The new study and its number of comments. It has no ratings, annotators or links."""
    name = studies.checked_name(name)
    comment_pks = draw(sample)
    known = checks.all_checks(pilot)
    with staging.turn(pilot.workspace, name, lambda *_: None), pilot.db.write() as tx:
        pilot = studies.as_stored(tx, pilot)
        if study_rows.named(tx, name):
            raise ConflictError(f'There is already a study named "{name}". Choose another name.')
        study_pk = study_rows.add(
            tx,
            name,
            pilot.scheme,
            origin=sample.source.origin,  # So that the comments keep their credit or notice.
            target=pilot.target,
            language=pilot.language,
            settings={each: pilot.settings.get(each, {}) for each in _COPIED}
            | questionnaire.for_copy(pilot),
        )
        title = f"{len(comment_pks):,} comments of {sample.source.name}, seed {sample.seed}"
        title = ", ".join([title, *sample.conditions])
        copies.copy_comments(tx, sample.source.pk, study_pk, comment_pks, title)
        checks.add_in(tx, study_pk, known)
        documents.copy(tx, pilot, study_pk)
    return studies.get_by_pk(pilot.workspace, study_pk), len(comment_pks)


def draw(sample: Sample) -> list[int]:
    """The same comments for the same study, conditions and seed."""
    if not 0 <= sample.seed < 2**32:
        raise InputError(f"The seed is 0 to {2**32 - 1:,}, not {sample.seed}.")
    data = dataset.load(sample.source)
    table = data.comments[conditions.meeting(data, sample.conditions, ours_first=True)]
    if not len(table):
        raise InputError("No comment is left to copy. Loosen the conditions, or import some.")
    size = len(table) if sample.size is None else sample.size
    if not 1 <= size <= len(table):
        raise InputError(f"There are {len(table):,} comments to draw from. Ask for 1 to that many.")
    return table.sample(size, random_state=sample.seed).index.tolist()


def contents(study: Study) -> str:
    """All that deleting the study would take, in words."""
    with study.db.read() as tx:
        *first, last = (count(n, noun) for noun, n in change_marks.sizes(tx, study.pk).items())
    return f"{', '.join(first)} and {last}"
