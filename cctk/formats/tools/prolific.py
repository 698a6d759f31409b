"""Prolific's demographic export: a row a submission, with what its participant told Prolific."""

import re

import pandas as pd

from cctk.formats.roles import IGNORE, guess, has_ratings
from cctk.formats.sheet import Sheet, TableFile, plain_name

NAME = "Prolific"

_REVOKED, _EXPIRED = "consentrevoked", "dataexpired"
# Columns about the submission, by their present names and their older ones, in snake case.
_BOOKKEEPING = re.compile(
    r"(.*_)?(p?id|ip|url|email|at|datetime|date_time)|status|time_taken|prolific_score"
    r"|(completion|entered)_code|(total|num)_(approvals|rejections)|authenticity_check.*"
)
_ID = r"(?i)[0-9a-f]{24}|://"


def wrote(sheet: Sheet) -> bool:
    names = {plain_name(column) for column in sheet.cells.columns}
    is_export = "submissionid" in names or {"sessionid", "enteredcode"} <= names
    if not (is_export and {"participantid", "status"} <= names):
        return False
    roles = guess(list(sheet.cells.columns))  # A table of ratings may have been joined with one.
    return not (has_ratings(roles) or {"text", "comment_id", "label"} & set(roles.values()))


def prepare(sheet: Sheet, file: TableFile) -> None:
    """Attributes get names such as `prolific_age`, apart from the answers to a questionnaire."""
    revoked = sheet.cells.apply(_says, word=_REVOKED).any(axis=1)
    if revoked.any():
        first = sheet.place(revoked.idxmax())
        sheet.skip(revoked, "submissions whose consent was revoked")
        sheet.warnings.append(
            f"Submissions that say CONSENT_REVOKED are not read: {revoked.sum():,}, such as the "
            f"one in {first}. If such a person has ratings or answers here, consider erasing them."
        )
    for column in sheet.cells.columns:
        name = "_".join(re.findall(r"[^\W_]+", column.casefold()))
        cells = sheet.cells[column]
        sheet.cells[column] = cells.mask(_says(cells, _EXPIRED), "")
        if plain_name(column) == "participantid":
            sheet.roles[column] = "annotator"
        elif _is_bookkeeping(name, cells):
            sheet.roles[column] = IGNORE
        else:
            sheet.roles[column] = f"person:prolific_{name}"


def _says(cells: pd.Series, word: str) -> pd.Series:
    return cells.str.replace(r"[\s_]", "", regex=True).str.lower() == word


def _is_bookkeeping(name: str, cells: pd.Series) -> bool:
    is_id = name in ("submissionid", "sessionid") or bool(cells.str.contains(_ID).any())
    return is_id or bool(_BOOKKEEPING.fullmatch(name))
