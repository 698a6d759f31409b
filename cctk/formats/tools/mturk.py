"""Mechanical Turk's batch results: one row an assignment, with `Input.*` and `Answer.*` columns."""

from cctk.errors import InputError
from cctk.formats import shapes
from cctk.formats.filetypes import records
from cctk.formats.roles import guess
from cctk.formats.sheet import Sheet, TableFile, is_filled, plain_name
from cctk.formats.tools import mturk_slots
from cctk.formats.tools.exported_answers import (
    Columns,
    chosen,
    grouped,
    questions_among,
    settle,
    under,
)

NAME = "Mechanical Turk"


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
    if slots := mturk_slots.find(sheet, inputs, answers, file.mapping):
        inputs, answers = map(dict, mturk_slots.spread(sheet, slots, inputs))
        task_id = ""
    settle(sheet, inputs, answers, names["workerid"], task_id)
    _take_named_answer(sheet, questions_among(sheet, answers))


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
