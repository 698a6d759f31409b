"""Potato's annotations: one row for each user and instance, and a column for each option.

An option's column is `question:::option` or `label_annotations.question.option` in version 1, and
`question.option` or `labels.question.option` in version 2. It is filled if the option was chosen.
"""

import pandas as pd

from cctk.formats.sheet import Sheet, TableFile, is_filled
from cctk.formats.tools.exported_answers import chosen, grouped, settle, under

NAME = "Potato"

_IDS = ["instance_id", "user_id"]
_HOLD_A_VALUE = ("slider", "number", "text_box")
_NOT_OPTIONS = ("free_response", "_spans")


def wrote(sheet: Sheet) -> bool:
    return bool(_options(sheet))


def prepare(sheet: Sheet, file: TableFile) -> None:
    item = "instance_id" if "instance_id" in sheet.cells else "id"
    if item in sheet.cells:
        sheet.skip(sheet.cells[item].str.endswith(".html"), "answers to survey pages")
    answers = {}
    for question, options in _options(sheet).items():
        options = {name: c for name, c in options.items() if name not in _NOT_OPTIONS}
        cells = sheet.cells[list(options.values())].set_axis(list(options), axis=1)
        if options and _is_choice(question, cells):
            ticked = cells.apply(is_filled).rename(columns=lambda name: name.removeprefix("scale_"))
            answers[question] = f"answer.{question}"
            sheet.cells[answers[question]] = chosen(ticked)
        else:
            answers |= {f"{question}.{name}": column for name, column in options.items()}
    inputs = {"text": "displayed_text"} if "displayed_text" in sheet.cells else {}
    settle(sheet, inputs, answers, "user_id" if "user_id" in sheet.cells else "user", item)


def _options(sheet: Sheet) -> dict[str, dict[str, str]]:
    """The columns by question and option."""
    columns = list(sheet.cells.columns)
    if "displayed_text" in columns:
        named = under(sheet, "label_annotations.")
        named |= {
            column.replace(":::", ".", 1): column
            for column in columns
            if ":::" in column and not column.startswith("span_annotation")
        }
    elif columns[:2] == _IDS and all("." in column for column in columns[2:]):
        is_json = sheet.unit == "record"
        named = under(sheet, "labels.") if is_json else {column: column for column in columns[2:]}
    else:
        return {}
    groups = grouped(list(named), ".")
    return {q: {option: named[name] for option, name in of.items()} for q, of in groups.items()}


def _is_choice(question: str, cells: pd.DataFrame) -> bool:
    """Whether the column's name is the answer. A slider or a grid has its answer in the cell."""
    if set(cells.columns) & set(_HOLD_A_VALUE):
        return False
    marks = {option: set(cells[option]) - {""} for option in cells}
    # The mark of a radio button may be its keyboard shortcut, which is no rating.
    is_radio = cells.apply(is_filled).sum(axis=1).max() <= 1
    return all(
        found <= {option, f"{question}:::{option}", "true", "on"} or (is_radio and len(found) == 1)
        for option, found in marks.items()
    )
