"""Toloka's results: one row a task of an assignment, with `INPUT:*` and `OUTPUT:*` columns."""

from cctk.formats.sheet import Sheet, TableFile, is_filled, plain_name
from cctk.formats.tools.exported_answers import settle, under

NAME = "Toloka"

_COUNTED = ("submitted", "approved", "accepted")


def wrote(sheet: Sheet) -> bool:
    return all(under(sheet, prefix) for prefix in ("input:", "output:", "assignment:"))


def prepare(sheet: Sheet, file: TableFile) -> None:
    assignment = {plain_name(name): column for name, column in under(sheet, "assignment:").items()}
    if "status" in assignment:
        status = sheet.cells[assignment["status"]].str.strip().str.lower()
        sheet.skip(status == "rejected", "rejected tasks")
        unfinished = ~status.isin(_COUNTED)
        sheet.skip(unfinished[sheet.cells.index], "tasks that were not submitted")
    else:
        sheet.warnings.append(
            f"{sheet.name} does not say which work was rejected. If any was, download the results "
            "again with their status."
        )
    for column in under(sheet, "accept:verdict").values():  # A review that is yet to be uploaded.
        sheet.skip(sheet.cells[column].str.strip() == "-", "rejected tasks")
    for column in under(sheet, "golden:").values():
        sheet.skip(is_filled(sheet.cells[column]), "control tasks")
    settle(sheet, under(sheet, "input:"), under(sheet, "output:"), assignment.get("workerid", ""))
