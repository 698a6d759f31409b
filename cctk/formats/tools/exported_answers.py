"""What the tools' exports share: inputs that were shown, and answers to one question or several."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cctk.formats.roles import EXTRA, IGNORE, guess
from cctk.formats.sheet import Sheet, is_filled, plain_name

Columns = Mapping[str, str]
"""Columns by their names without the tool's prefix, as `text` for `Input.text`."""

_REMARKS = {"comment", "comments", "feedback", "note", "notes", "remarks"}
_MOST_OPTIONS = 20


def under(sheet: Sheet, prefix: str) -> dict[str, str]:
    """The columns whose names start with a prefix, in any case."""
    columns = sheet.cells.columns
    return {name[len(prefix) :]: name for name in columns if name.lower().startswith(prefix)}


def settle(
    sheet: Sheet, inputs: Columns, answers: Columns, annotator: str, task_id: str = ""
) -> Columns:
    """Give every column its role. What is neither an input nor an answer is the tool's own.

    The tool's `task_id` differs between projects, and a project is an arm, so it is the comment's
    id only if the inputs have none. Returns the answers that could be ratings.
    """
    roles = dict.fromkeys(sheet.cells.columns, IGNORE)
    roles |= dict.fromkeys([*inputs.values(), *answers.values()], EXTRA)
    for name, role in guess(list(inputs)).items():
        # A label that came with the task is not the annotators' work.
        if role.partition(":")[0] not in ("code", "annotator", "label"):
            roles[inputs[name]] = role
    if task_id in roles and "comment_id" not in roles.values():
        roles[task_id] = "comment_id"
    if annotator in roles:
        roles[annotator] = "annotator"
    answered = {name: c for name, c in answers.items() if is_filled(sheet.cells[c]).any()}
    closed = {name: c for name, c in answered.items() if not _is_remark(name, sheet.cells[c])}
    questions = closed or answered
    if len(questions) == 1:
        roles |= dict.fromkeys(questions.values(), "code")
    else:
        sheet.questions = list(questions.values())
    sheet.roles = roles
    return questions


def one_answer(value: Any) -> Any:
    """Several ticked options are one answer, which must not be read as a list of ratings."""
    return " + ".join(sorted(map(str, value))) if isinstance(value, list) else value


def chosen(ticked: pd.DataFrame) -> pd.Series:
    """From a column of true and false for each option, the answer of each row."""
    options = ticked.columns.to_numpy()
    answers = [one_answer(list(options[row])) for row in ticked.to_numpy(bool)]
    return pd.Series(answers, ticked.index, "str")


def grouped(names: Sequence[str], separator: str) -> dict[str, dict[str, str]]:
    """Names such as `tone.toxic` by their question, and then by their option."""
    groups: dict[str, dict[str, str]] = {}
    for name in names:
        question, found, option = name.partition(separator)
        if found:
            groups.setdefault(question, {})[option] = name
    return groups


def _is_remark(name: str, cells: pd.Series) -> bool:
    """Whether the annotators typed it freely."""
    different = cells[is_filled(cells)].drop_duplicates()
    worded = different[different.str.contains(r"[^\d\s.,+-]") & ~different.str.contains(r" \+ ")]
    return plain_name(name) in _REMARKS or len(worded) > _MOST_OPTIONS
