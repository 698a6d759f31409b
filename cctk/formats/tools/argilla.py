"""Argilla's records: each lists, for each question, its users' responses.

Flattened, question `q` has the lists `q.responses`, `q.responses.users` and `q.responses.status`.
Nested, `responses.q` lists objects with `value` and `user_id`. Version 1 lists such objects under
`q`, beside `q-suggestion`.
"""

from cctk.errors import InputError
from cctk.formats import shapes, values
from cctk.formats.filetypes import records
from cctk.formats.filetypes.records import Record
from cctk.formats.sheet import Sheet, TableFile
from cctk.formats.tools.exported_answers import one_answer, settle

NAME = "Argilla"

_USER = "user"
_LEFT_OUT = {"discarded": "discarded responses", "draft": "draft responses"}
_OWN = ("status", "_server_id", "inserted_at", "updated_at", "suggestions", "vectors", "responses")


def wrote(sheet: Sheet) -> bool:
    return bool(_questions(sheet))


def prepare(sheet: Sheet, file: TableFile) -> None:
    """One row for each user of a record, with a column for each question."""
    questions = _questions(sheet)
    by_user: list[dict[str, Record]] = [{} for _ in sheet.cells.index]
    left_out, has_status = set(), False
    for column in questions.values():
        for at, responses in enumerate(_responses(sheet, column)):
            for response in responses:
                user, status = str(response.get("user_id") or ""), response.get("status")
                has_status = has_status or bool(status)
                if str(status) in _LEFT_OUT:
                    left_out.add((at, user, _LEFT_OUT[str(status)]))
                    continue
                key = user or str(id(response))  # Responses of no user stay apart.
                row = by_user[at].setdefault(key, {_USER: user})
                row[column] = one_answer(response.get("value"))
    for *_, reason in sorted(left_out):
        sheet.count_skipped(reason, 1)
    if not has_status:
        sheet.warnings.append(
            f"{sheet.name} does not say which responses were discarded or are drafts. If any are, "
            "export the records again with to_datasets() or with flatten=True, which do."
        )
    lists = [column + part for column in questions.values() for part in ("", ".users", ".status")]
    sheet.cells = sheet.cells.drop(columns=lists, errors="ignore")
    inputs = {
        column.removeprefix("fields.").removeprefix("metadata.").removeprefix("external_"): column
        for column in sheet.cells
        if column.partition(".")[0] not in _OWN and "suggestion" not in column and column != _USER
    }
    shapes.spread(sheet, [list(users.values()) for users in by_user])
    sheet.aliases |= {f"{column}.users": _USER for column in questions.values()}
    answers = {name: column for name, column in questions.items() if column in sheet.cells}
    settle(sheet, inputs, answers, _USER)


def _questions(sheet: Sheet) -> dict[str, str]:
    columns, questions = set(sheet.cells.columns), {}
    is_nested = any(column.startswith("fields.") for column in columns)
    for column in sheet.cells.columns:
        if column.endswith(".responses") and f"{column}.users" in columns:
            questions[column.removesuffix(".responses")] = column
        elif (is_nested and column.startswith("responses.")) or f"{column}-suggestion" in columns:
            questions[column.removeprefix("responses.")] = column
    return questions


def _responses(sheet: Sheet, column: str) -> list[list[Record]]:
    if f"{column}.users" not in sheet.cells:
        return shapes.tables_in(sheet, column)
    parts = {"value": column, "user_id": f"{column}.users", "status": f"{column}.status"}
    parts = {key: part for key, part in parts.items() if part in sheet.cells}
    listed = []
    for row, *cells in sheet.cells[list(parts.values())].itertuples(name=None):
        lists = [records.parse(cell) or values.split(cell) for cell in cells]
        if len(set(map(len, lists))) > 1:
            raise InputError(
                f"{sheet.place(row, column)}: its responses, users and statuses differ in number. "
                "Export the records again."
            )
        listed.append([dict(zip(parts, one, strict=True)) for one in zip(*lists, strict=True)])
    return listed
