"""Prodigy's `db-out`: one record a task, whose `answer` is accept, reject or ignore."""

import pandas as pd

from cctk.formats import shapes
from cctk.formats.sheet import Sheet, TableFile, is_filled, plain_name
from cctk.formats.tools.exported_answers import one_answer, settle, under

NAME = "Prodigy"

_OWN = ("label", "answer", "accept", "options", "config", "tokens", "spans", "score", "priority")


def wrote(sheet: Sheet) -> bool:
    return "answer" in sheet.cells and bool({"_input_hash", "_task_hash"} & set(sheet.cells))


def prepare(sheet: Sheet, file: TableFile) -> None:
    inputs = {
        column.removeprefix("meta."): column
        for column in sorted(sheet.cells, key=lambda column: not column.startswith("meta."))
        if not column.startswith("_") and column.partition(".")[0] not in _OWN
    }
    sheet.skip(sheet.cells["answer"] == "ignore", "ignored tasks")
    if "accept" in sheet.cells:
        has_options = is_filled(sheet.cells["accept"])
        sheet.skip(has_options & (sheet.cells["answer"] == "reject"), "rejected tasks")
        sheet.cells["answer.choice"] = _choices(sheet)
    if "label" in sheet.cells:
        _add_binary_answers(sheet)
    answers = under(sheet, "answer.") or {"answer": "answer"}
    annotator = "_annotator_id" if "_annotator_id" in sheet.cells else "_session_id"
    if annotator == "_annotator_id" and "_session_id" in sheet.cells:  # Older tasks have only this.
        names = sheet.cells[annotator]
        sheet.cells[annotator] = names.where(is_filled(names), sheet.cells["_session_id"])
    settle(sheet, inputs, answers, annotator)


def _choices(sheet: Sheet) -> pd.Series:
    """The options that `accept` lists, by the words that the annotator saw rather than by id."""
    offered = shapes.tables_in(sheet, "options" if "options" in sheet.cells else "accept")
    answers = []
    for ids, options in zip(shapes.parsed(sheet, "accept"), offered, strict=True):
        words = {str(option.get("id")): option.get("text") for option in options}
        answers.append(one_answer([words.get(str(one)) or one for one in ids or ()]))
    return pd.Series(answers, sheet.cells.index, "str")


def _add_binary_answers(sheet: Sheet) -> None:
    """The `label` is the question. Accepting TOXIC says "TOXIC", and rejecting it "not TOXIC"."""
    labels, answers = sheet.cells["label"], sheet.cells["answer"]
    is_binary = is_filled(labels)
    if "accept" in sheet.cells:
        is_binary &= ~is_filled(sheet.cells["accept"])
    questions = labels.map(plain_name)
    for label in labels[is_binary].groupby(questions, sort=False).first():
        said = answers.replace({"accept": label, "reject": f"not {label}"})
        sheet.cells[f"answer.{label}"] = said.where(
            is_binary & (questions == plain_name(label)), ""
        )
