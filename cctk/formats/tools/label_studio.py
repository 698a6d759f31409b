"""Label Studio's JSON export: tasks, each with its `data` and a list of `annotations`."""

from typing import Any

from cctk.errors import InputError
from cctk.formats import shapes
from cctk.formats.filetypes.records import Record
from cctk.formats.sheet import Sheet, TableFile
from cctk.formats.tools.exported_answers import one_answer, settle, under

NAME = "Label Studio"

_ANSWER = "answer."


def wrote(sheet: Sheet) -> bool:
    if "annotations" not in sheet.cells or not under(sheet, "data."):
        return False
    return bool(sheet.cells["annotations"].str.startswith("[").all())


def prepare(sheet: Sheet, file: TableFile) -> None:
    """One row an annotation. Each control's answer is in a column `answer.<its name>`."""
    sheet.unit, listed = "task", []
    for row, annotations in zip(
        sheet.cells.index, shapes.parsed(sheet, "annotations"), strict=True
    ):
        try:
            listed.append(_ratings(sheet, annotations))
        except (AttributeError, KeyError, TypeError):
            raise InputError(
                f"{sheet.place(row)}: this is not a Label Studio task. Export the project again, "
                'in the format "JSON".'
            ) from None
    if "drafts" in sheet.cells:
        sheet.count_skipped("drafts", sum(len(of or ()) for of in shapes.parsed(sheet, "drafts")))
    columns = {"task": "id"} if "id" in sheet.cells else {}
    inputs = under(sheet, "data.")
    columns |= inputs
    sheet.cells = sheet.cells[list(columns.values())].set_axis(list(columns), axis=1)
    shapes.spread(sheet, listed)
    shown = {name: name for name in inputs if name in sheet.cells}
    answers = {name: c for name, c in under(sheet, _ANSWER).items() if c not in shown}
    settle(sheet, shown, answers, "completed_by", task_id="task")


def _ratings(sheet: Sheet, annotations: list[Record]) -> list[Record]:
    ratings = []
    for annotation in annotations:
        if annotation.get("was_cancelled"):
            sheet.count_skipped("cancelled annotations", 1)
        elif _is_rejected(annotation):
            sheet.count_skipped("rejected annotations", 1)
        else:
            ratings.append({"completed_by": _who(annotation)} | _answers(annotation))
    return ratings


def _is_rejected(annotation: Record) -> bool:
    """By its last review, in the editions that have reviews."""
    if action := annotation.get("last_action"):
        return bool(action == "rejected")
    reviews = sorted(annotation.get("reviews") or (), key=lambda r: r.get("created_at") or "")
    return bool(reviews) and reviews[-1].get("accepted") is False


def _who(annotation: Record) -> Any:
    user = annotation.get("completed_by")
    return (user.get("id") or user.get("email")) if isinstance(user, dict) else user


def _answers(annotation: Record) -> Record:
    answers = {}
    for result in annotation.get("result") or ():
        kind = result.get("type")
        if kind in ("choices", "rating", "number"):
            answers[f"{_ANSWER}{result.get('from_name', kind)}"] = one_answer(result["value"][kind])
    return answers
