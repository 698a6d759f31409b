"""A questionnaire as a table with a row a question, and the demographic set to start from."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import pandas as pd

from cctk.errors import InputError
from cctk.formats import files
from cctk.formats.sheet import plain_name
from cctk.languages.catalogue import translatable
from cctk.services.study import questionnaire
from cctk.services.study.questionnaire import KINDS, MAX_QUESTIONS, SEPARATOR, TIMES, Question

_Word = TypeVar("_Word", bound=str)

COLUMNS = ("name", "when", "kind", "text", "choices", "low", "high")

_YES_OR_NO = (translatable("Yes"), translatable("No"))
DEMOGRAPHIC = (
    Question(
        "age_group",
        translatable("How old are you?"),
        choices=("18–24", "25–34", "35–44", "45–54", "55–64", translatable("65 or older")),
    ),
    Question(
        "gender",
        translatable("What is your gender?"),
        choices=(
            translatable("Woman"),
            translatable("Man"),
            translatable("Non-binary"),
            translatable("Another gender"),
        ),
    ),
    Question("degree", translatable("Do you have a university degree?"), choices=_YES_OR_NO),
    Question(
        "targeted",
        translatable("Have you ever been the target of abuse online?"),
        choices=_YES_OR_NO,
    ),
)
"""Stored in English like any question, and translated as it is sent to a card."""

_NAMED = {"demographic": DEMOGRAPHIC, "none": ()}
_HEADERS = {column: column for column in COLUMNS} | {
    "id": "name",
    "type": "kind",
    "question": "text",
    "options": "choices",
    "min": "low",
    "max": "high",
}
_KINDS = {plain_name(word): kind for kind, title in KINDS.items() for word in (kind, title)}


def read(path: Path) -> list[Question]:
    """In place of a file, `demographic` names that set and `none` no questions."""
    if str(path) in _NAMED:
        return list(_NAMED[str(path)])
    sheet = files.read(path, lambda row: sum(plain_name(cell) in _HEADERS for cell in row))
    headers: dict[str, str] = {}
    for header in sheet.cells.columns:
        column = _HEADERS.get(plain_name(header))
        if column is None or headers.setdefault(column, header) != header:
            raise InputError(
                f'{sheet.name}: "{header}" is not a column of questions, or repeats one. '
                f"Use {', '.join(COLUMNS)}."
            )
    if missing := [column for column in ("name", "kind", "text") if column not in headers]:
        raise InputError(f'{sheet.name} has no column "{missing[0]}". Add it.')
    if not 0 < len(sheet.cells) <= MAX_QUESTIONS:
        raise InputError(f"{sheet.name} must have 1 to {MAX_QUESTIONS} questions, a row each.")
    found = []
    for number, cells in sheet.cells.iterrows():
        row = dict.fromkeys(COLUMNS, "") | {c: cells[name].strip() for c, name in headers.items()}
        try:
            found.append(questionnaire.checked(_question(row)))
        except InputError as error:
            raise InputError(f"{sheet.place(number)}: {error} Nothing was changed.") from error
    return found


def table(questions: Iterable[Question]) -> pd.DataFrame:
    """What `read` reads."""
    rows = [vars(each) | {"choices": SEPARATOR.join(each.choices)} for each in questions]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype({"low": "Int64", "high": "Int64"})


def _choices(cell: str) -> tuple[str, ...]:
    """A JSON list, or else parted by semicolons and line breaks, or else by bars."""
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list):
            return tuple(map(str, listed))
    parts = re.split(r"[;\r\n]", cell)
    return tuple(parts if len(parts) > 1 else cell.split("|"))


def _question(row: Mapping[str, str]) -> Question:
    return Question(
        row["name"],
        row["text"],
        _word(row["kind"], _KINDS, "a kind of question"),
        _choices(row["choices"]),
        _whole(row["low"]),
        _whole(row["high"]),
        _word(row["when"] or "before", {time: time for time in TIMES}, "a time to ask"),
    )


def _word(cell: str, known: Mapping[str, _Word], what: str) -> _Word:
    if plain_name(cell) not in known:
        words = ", ".join(dict.fromkeys(known.values()))
        raise InputError(f'"{cell[:60]}" is not {what}. Use one of {words}.')
    return known[plain_name(cell)]


def _whole(cell: str) -> int | None:
    if not cell:
        return None
    if whole := re.fullmatch(r"([+-]?\d{1,18})([.,]0{1,2})?", cell):
        return int(whole[1])
    raise InputError(f'"{cell[:60]}" is not a whole number, as low and high must be.')
