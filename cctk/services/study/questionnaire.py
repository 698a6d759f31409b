"""What a study asks its annotators about themselves, before the rating or after it.

An answer is stored as the person's attribute of the question's name. So that a name means one
thing, a question cannot change once it has an answer, and keeps its wording when it is removed.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Final, Literal

import pandas as pd

from cctk import validation
from cctk.errors import InputError
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint, require_unchanged
from cctk.store import dataset_rows, study_rows
from cctk.store.annotation import attribute_rows
from cctk.wording import count

SECTION: Final = "questionnaire"

DECLINED: Final = "prefer not to say"
"""The stored answer of someone who declined, whatever the question's kind and language."""
SEPARATOR: Final = "; "
"""Between the choices of an answer to a question of the kind `several`."""

Kind = Literal["one", "several", "scale", "number", "text"]
KINDS: Final[dict[Kind, str]] = {
    "one": "One choice",
    "several": "Several choices",
    "scale": "A scale",
    "number": "A number",
    "text": "Free text",
}
When = Literal["before", "after"]
TIMES: Final[tuple[When, ...]] = ("before", "after")

MAX_QUESTIONS = 50
MAX_TEXT = 1000
MAX_CHOICES = 250
MAX_CHOICE = 200
MAX_POINTS = 11
MAX_NUMBER = 10**9

_MOST_CODES = 6
_NUMBER = r"-?[0-9]{1,10}(?:\.[0-9]+)?"


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    kind: Kind = "one"
    choices: tuple[str, ...] = ()
    """Of a scale: the labels of its two ends, or of every point, or none."""
    low: int | None = None
    high: int | None = None
    """The ends of a scale, or the bounds of a number."""
    when: When = "before"

    @property
    def seal(self) -> str:
        """What the card files an answer under, so that it never lands on another wording."""
        return fingerprint(vars(self))


def asked(study: Study) -> list[Question]:
    return _read(study, "asked")


def retired(study: Study) -> list[Question]:
    """Those that were removed after somebody had answered them."""
    return _read(study, "retired")


def by_name(study: Study) -> dict[str, Question]:
    """All questions that may have answers. An imported attribute has none."""
    return {each.name: each for each in (*asked(study), *retired(study))}


def version(study: Study) -> str:
    return fingerprint(study.settings.get(SECTION))


def answered(study: Study) -> dict[str, int]:
    """How many people have each attribute, asked or imported."""
    with study.db.read() as tx:
        return attribute_rows.sizes(tx, study.pk)


def attributes(study: Study) -> pd.DataFrame:
    """A column for each attribute that someone has, by `annotator_pk`: the questions' first."""
    with study.db.read() as tx:
        table = dataset_rows.attributes(tx, study.pk)
    return table[[name for name in dict.fromkeys([*by_name(study), *table]) if name in table]]


def without_free_text(study: Study, names: Iterable[str]) -> list[str]:
    """The attributes among these that can group people, or be released."""
    free = {name for name, each in by_name(study).items() if each.kind == "text"}
    return [name for name in names if name not in free]


def holds_numbers(values: pd.Series, question: Question | None) -> bool:
    """Whether an attribute is an amount. A few imported numbers are more likely to be codes."""
    if question:
        return question.kind in ("scale", "number")
    given = values[values != DECLINED]
    return given.nunique() > _MOST_CODES and bool(given.str.fullmatch(_NUMBER).all())


def check(study: Study, questions: Sequence[Question]) -> None:
    """Raise as `save` would, and change nothing."""
    _require_true_to_answers(study, _checked_together(questions), answered(study))


def save(study: Study, questions: Sequence[Question], *, seen: str | None = None) -> str:
    """Ask these questions and no others, and say what that changed. `seen` is a `version`."""
    new = _checked_together(questions)
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        require_unchanged("The questionnaire", seen, version(study))
        sizes = attribute_rows.sizes(tx, study.pk)
        _require_true_to_answers(study, new, sizes)
        gone = [each for name, each in by_name(study).items() if name not in new and name in sizes]
        section = {"asked": list(map(asdict, new.values())), "retired": list(map(asdict, gone))}
        study_rows.change(tx, study.pk, settings={**study.settings, SECTION: section})
    said = f"The study asks {count(len(new), 'question')}."
    if names := [each.name for each in gone if each in asked(study)]:
        said += f" No longer asked, and kept with their answers: {', '.join(names)}."
    return said


def for_copy(study: Study) -> dict[str, Any]:
    """The settings that make another study ask the same."""
    questions = list(map(asdict, asked(study)))
    return {SECTION: {"asked": questions}} if questions else {}


def check_stored(settings: Mapping[str, Any]) -> None:
    """Raise unless a card could ask by these settings, which may come from anyone's archive."""
    for part in settings.get(SECTION, {}).values():
        questions = [validation.checked(Question, each, "A question") for each in part]
        if json.loads(json.dumps(list(map(asdict, map(checked, questions))))) != part:
            raise ValueError("its questions are not as CCTK stores them")


def checked(question: Question) -> Question:
    """The question as it is stored: tidied, and with the ends of a scale filled in."""
    name = re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", question.name).strip().lower())
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", name):
        raise InputError(
            f'"{question.name[:60]}" cannot name a question. Use up to 40 letters, digits and _, '
            "starting with a letter, such as age_group."
        )
    text = "\n".join(question.text.replace("\0", "").strip().splitlines())
    choices = tuple(filter(None, (" ".join(c.replace("\0", "").split()) for c in question.choices)))
    question = replace(question, name=name, text=text, choices=choices)
    if question.kind in ("one", "several"):
        # Every question offers it anyway, and it must be stored one way.
        question = replace(question, choices=tuple(c for c in choices if c.lower() != DECLINED))
    if question.kind == "scale":
        low = 1 if question.low is None else question.low
        points = len(choices) if len(choices) > 2 else 5
        high = low + points - 1 if question.high is None else question.high
        question = replace(question, low=low, high=high)
    if fault := _fault(question):
        raise InputError(f'The question "{name}" {fault}')
    return question


def _fault(question: Question) -> str | None:
    kind, choices, low, high = question.kind, question.choices, question.low, question.high
    if not 0 < len(question.text) <= MAX_TEXT:
        return f"needs a text of 1 to {MAX_TEXT:,} characters."
    if any(len(choice) > MAX_CHOICE or ";" in choice for choice in choices):
        return f"has a choice with a semicolon, or of over {MAX_CHOICE} characters. Reword it."
    if len({choice.casefold() for choice in choices}) < len(choices):
        return "has a choice twice. Keep one."
    if kind in ("one", "several") and not 2 <= len(choices) <= MAX_CHOICES:
        return f"needs 2 to {MAX_CHOICES} choices: one a line, or in a file parted by semicolons."
    if kind in ("number", "text") and choices:
        return f"asks for {KINDS[kind].lower()}, and so has no choices. Take them out."
    bounds = [bound for bound in (low, high) if bound is not None]
    if bounds and kind not in ("scale", "number"):
        return "has a lowest or highest value, which only a scale or a number has. Take it out."
    if any(abs(bound) > MAX_NUMBER for bound in bounds):
        return f"has a bound beyond {MAX_NUMBER:,}. Choose a smaller one."
    if low is None or high is None:
        return None
    if low >= high:
        return f"runs from {low} to {high}. Make its highest value greater than its lowest."
    if kind == "scale" and high - low >= MAX_POINTS:
        return f"has over {MAX_POINTS} points. Shorten the scale, or ask for a number."
    if kind == "scale" and len(choices) not in (0, 2, high - low + 1):
        return f"runs from {low} to {high}. Label its two ends, or every point, or none."
    return None


def _checked_together(questions: Sequence[Question]) -> dict[str, Question]:
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"A study asks at most {MAX_QUESTIONS} questions. Leave some out.")
    by_name: dict[str, Question] = {}
    for question in sorted(map(checked, questions), key=lambda each: TIMES.index(each.when)):
        if question.name in by_name:
            raise InputError(f'Two questions are named "{question.name}". Rename one.')
        by_name[question.name] = question
    return by_name


def _require_true_to_answers(
    study: Study, new: Mapping[str, Question], sizes: Mapping[str, int]
) -> None:
    known = by_name(study)
    for name in filter(sizes.__contains__, new):
        if name not in known:
            raise InputError(
                f'Annotators have an imported attribute "{name}". Give the question another name.'
            )
        if new[name] != known[name]:
            raise InputError(
                f'The question "{name}" has {count(sizes[name], "answer")} to its stored wording, '
                f'so it cannot change. Give the new one another name, such as "{name[:38]}_2". '
                "The old one is then no longer asked, and keeps its answers."
            )


def _read(study: Study, part: str) -> list[Question]:
    stored = study.settings.get(SECTION, {}).get(part, ())
    return [Question(**each | {"choices": tuple(each["choices"])}) for each in stored]
