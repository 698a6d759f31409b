"""The exports of annotation tools and other sources: a module for each.

A module has its `NAME`, `wrote(sheet)` to know its export, and `prepare(sheet, file)`, which makes
a row of each rating, leaves out work that does not count, and settles the roles that it can.
"""

from cctk.formats.sheet import Sheet, TableFile
from cctk.formats.tools import (
    argilla,
    convokit,
    doccano,
    label_studio,
    lewidi,
    mturk,
    potato,
    prodigy,
    qualtrics,
    reddit_dump,
    toloka,
)

TOOLS = (
    mturk,
    toloka,
    label_studio,
    prodigy,
    argilla,
    potato,
    doccano,
    qualtrics,
    lewidi,
    convokit,
    reddit_dump,
)


def prepare(sheet: Sheet, file: TableFile) -> None:
    for tool in TOOLS:
        if not sheet.cells.empty and tool.wrote(sheet):
            tool.prepare(sheet, file)
            sheet.format = tool.NAME
            return
