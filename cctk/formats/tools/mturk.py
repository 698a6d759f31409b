"""Mechanical Turk's batch results: one row an assignment, with `Input.*` and `Answer.*` columns."""

import re
from collections.abc import Sequence

from cctk.errors import InputError
from cctk.formats import shapes
from cctk.formats.filetypes import records
from cctk.formats.roles import columns_of, guess
from cctk.formats.sheet import Sheet, TableFile, is_filled, plain_name
from cctk.formats.tools.exported_answers import Columns, chosen, grouped, settle, under

NAME = "Mechanical Turk"

Families = dict[str, dict[int, str]]
"""Columns that differ only in a number, by the name that they share and then by that number."""

_NUMBER = re.compile(r"[ _-]?(\d{1,4})")


def wrote(sheet: Sheet) -> bool:
    return {"hitid", "workerid", "assignmentstatus"} <= set(map(plain_name, sheet.cells.columns))


def prepare(sheet: Sheet, file: TableFile) -> None:
    """The comment is looked for among `Input.*` only, since `Title` is the HIT's own."""
    names = {plain_name(column): column for column in sheet.cells.columns}
    skip_rejected(sheet)
    sheet.short_row = None  # Its rows always stop before Approve and Reject.

    if "answertaskanswers" in names:
        _open_task_answers(sheet, names["answertaskanswers"])
    buttons = _join_radio_buttons(sheet)
    answers = {name: c for name, c in under(sheet, "answer.").items() if c not in buttons}
    inputs, task_id = under(sheet, "input."), names["hitid"]
    if slots := _find_slots(sheet, inputs, answers, file.mapping):
        inputs, answers = _spread_slots(sheet, *slots, inputs)
        task_id = ""
    _take_named_answer(sheet, settle(sheet, inputs, answers, names["workerid"], task_id))


def skip_rejected(sheet: Sheet) -> None:
    """Also for results that were cut down to a few columns, if they keep `AssignmentStatus`."""
    names = {plain_name(column): column for column in sheet.cells.columns}
    if "assignmentstatus" not in names:
        return
    rejected = sheet.cells[names["assignmentstatus"]].str.strip().str.lower() == "rejected"
    if "reject" in names:  # The requester's own mark, in a file that is yet to be uploaded.
        rejected |= is_filled(sheet.cells[names["reject"]])
    sheet.skip(rejected, "rejected assignments")


def _take_named_answer(sheet: Sheet, questions: Columns) -> None:
    """Among several questions, a header such as `Answer.rating` says which one is the rating."""
    named = [c for name, c in questions.items() if guess([name]).get(name) in ("code", "label")]
    if sheet.questions and len(named) == 1:
        others = ", ".join(f'"{column}"' for column in sheet.questions if column != named[0])
        sheet.roles[named[0]], sheet.questions = "code", []
        sheet.warnings.append(
            f'{sheet.name}: "{named[0]}" is named as the rating, and there are other questions: '
            f"{others}. If the rating is one of those, say which (--map code=COLUMN)."
        )


def _open_task_answers(sheet: Sheet, column: str) -> None:
    """A `crowd-form` may give all of its answers in one cell, as `[{"tone": {"toxic": true}}]`."""
    forms = shapes.tables_in(sheet, column)
    for (row, cell), form in zip(sheet.cells[column].items(), forms, strict=True):
        if cell.strip() and len(form) != 1:
            raise InputError(
                f"{sheet.place(row, column)}: this is not the JSON that Mechanical Turk writes. "
                "Download the batch's results again."
            )
    cells = records.to_cells(sheet.name, ({"Answer": form[0] if form else {}} for form in forms))
    del sheet.cells[column]
    for answer in cells:
        sheet.cells[answer] = cells[answer].array


def _join_radio_buttons(sheet: Sheet) -> list[str]:
    """Add `Answer.tone` for `Answer.tone.fine` and `Answer.tone.toxic`, and return those two.

    Where a row has several true they are check boxes, and each stays a question of its own.
    """
    answers, buttons = under(sheet, "answer."), []
    for question, options in grouped(list(answers), ".").items():
        columns = [answers[name] for name in options.values()]
        said = sheet.cells[columns].apply(lambda cells: cells.str.strip().str.lower())
        ticked = (said == "true").set_axis(list(options), axis=1)
        are_buttons = len(columns) > 1 and said.isin(["true", "false", ""]).all(axis=None)
        if are_buttons and question not in answers and ticked.sum(axis=1).max() <= 1:
            sheet.cells[f"Answer.{question}"] = chosen(ticked)
            buttons += columns
    return buttons


def _find_slots(
    sheet: Sheet, inputs: Columns, answers: Columns, mapping: Sequence[tuple[str, str]]
) -> tuple[Families, Families] | None:
    """A HIT's inputs and answers that are numbered alike, as `Input.text1` and `Answer.q1` are."""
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
            return _numbered_like(family, shown), answered
    for family in shown.values():
        if texts and texts[0] in family.values():
            listed = ", ".join(f'"{column}"' for column in family.values())
            sheet.warnings.append(
                f"{sheet.name}: only one of {listed} was read as a comment, because no answers "
                "are numbered in the same way."
            )
    return None


def _spread_slots(
    sheet: Sheet, shown: Families, asked: Families, inputs: Columns
) -> tuple[dict[str, str], dict[str, str]]:
    """Make a row of each place that holds a comment. Returns the new inputs and answers."""
    numbers = sorted(next(iter(shown.values())))
    own_inputs = {name: f"Input.{name}" for name in shown}
    answers = {name: f"Answer.{name}" for name in asked}
    families = {own_inputs[name]: family for name, family in shown.items()}
    families |= {answers[name]: family for name, family in asked.items()}
    sheet.aliases |= {old: new for new, family in families.items() for old in family.values()}

    listed: list[list[dict[str, str]]] = [[] for _ in sheet.cells.index]
    for number in numbers:
        place = sheet.cells[[family[number] for family in families.values()]]
        place = place.set_axis(list(families), axis=1)
        is_used = place[list(own_inputs.values())].apply(is_filled).any(axis=1)
        for of_row, record, used in zip(listed, place.to_dict("records"), is_used, strict=True):
            if used:
                of_row.append(record)
    first = " with ".join(f'"{family[numbers[0]]}"' for family in families.values())
    sheet.warnings.append(
        f"{sheet.name}: each HIT was read as up to {len(numbers)} comments, the first being "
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
