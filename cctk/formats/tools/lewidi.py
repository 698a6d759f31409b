"""The 2023 files of Learning With Disagreements: `annotations` lists what `annotators` said.

`hard_label` and `soft_label` are derived from that list, and `other_info` answers other questions.
"""

import json

from cctk.formats import shapes
from cctk.formats.filetypes import records
from cctk.formats.sheet import Sheet, TableFile

NAME = "LeWiDi"

_ROLES = {"annotations": "code", "annotators": "annotator"}


def wrote(sheet: Sheet) -> bool:
    if sheet.format != "JSON" or not {*_ROLES, "text", "hard_label"} <= set(sheet.cells):
        return False
    return not sheet.cells["annotations"].str.startswith("[").any()


def prepare(sheet: Sheet, file: TableFile) -> None:
    for column in _ROLES:  # As lists, so that "1,0" cannot be a number with a decimal comma.
        lists = sheet.cells[column].str.split(",")
        sheet.cells[column] = (
            lists.map(json.dumps).astype("str").mask(sheet.cells[column] == "", "")
        )
    sheet.roles = dict(_ROLES)
    # A dialogue is a JSON object inside the text, and only one of its turns was rated.
    dialogues = shapes.parsed(sheet, "text")
    is_chosen = ("text", "text") in file.mapping
    if not is_chosen and all(isinstance(dialogue, dict) for dialogue in dialogues):
        turns = records.to_cells(sheet.name, ({"text": dialogue} for dialogue in dialogues))
        sheet.cells = sheet.cells.drop(columns="text").join(turns.set_axis(sheet.cells.index))
