"""A HIT of several comments: `Input.text1` is answered in `Answer.q1`, `Input.text2` in `q2`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cctk.formats import shapes
from cctk.formats.roles import columns_of, guess
from cctk.formats.sheet import Sheet, is_filled, plain_name
from cctk.formats.tools.exported_answers import Columns

Families = dict[str, dict[int, str]]
"""Columns that differ only in a number, by the name that they share and then by that number."""

_NUMBER = re.compile(r"[ _-]?(\d{1,4})")


@dataclass(frozen=True)
class Slots:
    numbers: list[int]
    inputs: Families
    answers: Families


def find(
    sheet: Sheet, inputs: Columns, answers: Columns, mapping: Sequence[tuple[str, str]]
) -> Slots | None:
    """The places of a HIT's comments, if its inputs and answers are numbered alike."""
    shown, asked = _families(inputs), _families(answers)
    roles = {plain_name(column): role for role, column in mapping}
    texts = [c for c in inputs.values() if roles.get(plain_name(c)) == "text"]
    texts = texts or [inputs[name] for name in columns_of(guess(list(inputs)), "text")]
    if texts and not any(texts[0] in family.values() for family in shown.values()):
        return None  # The HIT has one comment, and numbers something else.
    for family in shown.values():
        given = {roles.get(plain_name(column)) for column in family.values()} - {None}
        if len(given) > 1:  # The user has said, for example, that text1 is the parent of text2.
            return None
    for family in shown.values():
        if answered := _numbered_like(family, asked):
            return Slots(sorted(family), _numbered_like(family, shown), answered)
    for family in shown.values():
        if texts and texts[0] in family.values():
            listed = ", ".join(f'"{column}"' for column in family.values())
            sheet.warnings.append(
                f"{sheet.name}: only one of {listed} was read as a comment, because no answers "
                "are numbered in the same way."
            )
    return None


def spread(sheet: Sheet, slots: Slots, inputs: Columns) -> tuple[Columns, Columns]:
    """Make a row of each place that holds a comment. Returns the new inputs and answers."""
    own_inputs = {name: f"Input.{name}" for name in slots.inputs}
    answers = {name: f"Answer.{name}" for name in slots.answers}
    families = {own_inputs[name]: family for name, family in slots.inputs.items()}
    families |= {answers[name]: family for name, family in slots.answers.items()}
    sheet.aliases |= {old: new for new, family in families.items() for old in family.values()}

    listed: list[list[dict[str, str]]] = [[] for _ in sheet.cells.index]
    for number in slots.numbers:
        place = sheet.cells[[family[number] for family in families.values()]]
        place = place.set_axis(list(families), axis=1)
        is_used = place[list(own_inputs.values())].apply(is_filled).any(axis=1)
        for of_row, record, used in zip(listed, place.to_dict("records"), is_used, strict=True):
            if used:
                of_row.append(record)
    first = " with ".join(f'"{family[slots.numbers[0]]}"' for family in families.values())
    sheet.warnings.append(
        f"{sheet.name}: each HIT was read as up to {len(slots.numbers)} comments, the first being "
        f"{first}. If the inputs are one comment and its parent, give each its role "
        "(--map parent=COLUMN --map text=COLUMN)."
    )
    # An answer that is left over, such as one radio button, would stand for all the places.
    unused = [c for c in sheet.cells if c.lower().startswith("answer.") and _NUMBER.search(c)]
    sheet.cells = sheet.cells.drop(columns=list({*sheet.aliases, *unused}))
    shapes.spread(sheet, listed)
    # An id that all of a HIT's comments share is not theirs.
    shared = {
        name: column
        for name, column in inputs.items()
        if column in sheet.cells and guess([name]).get(name) != "comment_id"
    }
    return shared | own_inputs, answers


def _families(columns: Columns) -> Families:
    families: Families = {}
    for name, column in columns.items():
        for number in _NUMBER.finditer(name):
            shared = (name[: number.start()] + name[number.end() :]).strip(" _-") or "answer"
            families.setdefault(shared, {})[int(number[1])] = column
    return {name: family for name, family in families.items() if len(family) > 1}


def _numbered_like(family: dict[int, str], families: Families) -> Families:
    return {name: other for name, other in families.items() if other.keys() == family.keys()}
