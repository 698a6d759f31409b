"""Qualtrics' export: a row a person, under three headers: ids, questions and `{"ImportId": …}`."""

from collections import Counter

from cctk.formats.sheet import Sheet, TableFile

NAME = "Qualtrics"

_IMPORT_ID = '{"ImportId"'
# A response's status is in words or, in an export of numbers, one of these codes.
_NOT_REAL = r"preview|test|spam|^(?:1|2|8|9|12|17)$"


def wrote(sheet: Sheet) -> bool:
    return _extra_headers(sheet) > 0


def prepare(sheet: Sheet, file: TableFile) -> None:
    """The questions become the header, since they hold the comments."""
    count = _extra_headers(sheet)
    headers, sheet.cells = sheet.cells.iloc[:count], sheet.cells.iloc[count:]
    fields = {cell.split('"')[3]: c for c, cell in headers.iloc[-1].items() if cell.count('"') > 3}
    if "status" in fields:
        status = sheet.cells[fields["status"]].str.lower()
        sheet.skip(status.str.contains(_NOT_REAL), "previews, tests and spam")
    if "finished" in fields:
        finished = sheet.cells[fields["finished"]].str.lower()
        sheet.skip(finished.isin(("0", "false")), "unfinished responses")
    if count == 1:  # The row of questions was taken for the header already.
        return
    questions = headers.iloc[0].str.strip()
    uses = Counter([*questions, *sheet.cells.columns])
    sheet.aliases |= {c: asked for c, asked in questions.items() if asked and uses[asked] == 1}
    sheet.cells = sheet.cells.rename(columns=sheet.aliases)


def _extra_headers(sheet: Sheet) -> int:
    """How many of the first rows are headers too."""
    for at, cell in enumerate(sheet.cells.iloc[:2, 0], start=1):
        if cell.startswith(_IMPORT_ID):
            return at
    return 0
