"""The exports of annotation tools and other sources: a module for each.

A module has its `NAME`, `wrote(sheet)` to know its export, and `prepare(sheet, file)`, which makes
a row of each rating, leaves out work that does not count, and settles the roles that it can.
"""

from cctk.formats.sheet import Sheet, TableFile, plain_name
from cctk.formats.tools import (
    argilla,
    convokit,
    doccano,
    label_studio,
    lewidi,
    mturk,
    potato,
    prodigy,
    prolific,
    qualtrics,
    reddit,
    toloka,
)

TOOLS = (
    mturk,
    toloka,
    prolific,
    label_studio,
    prodigy,
    argilla,
    potato,
    doccano,
    qualtrics,
    lewidi,
    convokit,
    reddit,
)
_UNWANTED = ("rejected", "discarded", "draft")


def prepare(sheet: Sheet, file: TableFile) -> None:
    for tool in TOOLS:
        if not sheet.cells.empty and tool.wrote(sheet):
            tool.prepare(sheet, file)
            sheet.format = tool.NAME
            return
    mturk.skip_rejected(sheet)
    _warn_of_unwanted_work(sheet)


def _warn_of_unwanted_work(sheet: Sheet) -> None:
    """In a table of no known tool, "rejected" may be said of the comment, so its row stays."""
    for column in sheet.cells.columns:
        if plain_name(column).endswith("status"):
            said = sheet.cells[column].str.strip().str.lower()
            if rows := int(said.isin(_UNWANTED).sum()):
                sheet.warnings.append(
                    f'{sheet.name}: rows that "{column}" calls rejected, discarded or draft are '
                    f"read like any other: {rows:,}. If that is said of an annotator's work, "
                    "delete those rows, and import the file without them."
                )
