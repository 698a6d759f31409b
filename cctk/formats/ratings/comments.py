"""A file's comments: their ids, texts, parents, titles and other columns."""

import json

import numpy as np
import pandas as pd

from cctk.formats import limits
from cctk.formats.batch import hashed_id
from cctk.formats.faults import Faults
from cctk.formats.roles import EXTRA, Roles, columns_of
from cctk.formats.sheet import Sheet, is_filled
from cctk.formats.tools import reddit

_TEXTS = ("text", "parent", "title")
_IDS = ("comment_id", "parent_id")
_GAPS = ("NA", "N/A", "nan", "NaN", "NULL", "null", "None")
_ROUNDED = r"\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|2\d)"


def rows_of(sheet: Sheet, roles: Roles, faults: Faults) -> pd.DataFrame:
    """What each row of the file says of its comment."""
    rows = pd.DataFrame(index=sheet.cells.index)
    for role in (*_TEXTS, *_IDS):
        rows[role] = pd.Series("", index=rows.index, dtype="str")
        for column in columns_of(roles, role):
            is_id = role in _IDS
            rows[role] = ids(sheet, column, faults) if is_id else _texts(sheet, column, faults)
    _doubt_gaps(sheet, roles)
    rows["is_target"] = True
    if reddit.is_thread(sheet, roles):
        reddit.keep_as_context(sheet, rows)
    nameless = (rows["comment_id"] == "") & (rows["text"] == "")
    column = next(iter(columns_of(roles, "text") + columns_of(roles, "comment_id")))
    faults.at(sheet, rows.index[nameless], column, "it is empty. Fill it in, or delete the row.")
    return rows


def give_ids(rows: pd.DataFrame, apart: pd.Series | None) -> None:
    """Hash an id for each row that has none.

    Equal rows share their id, unless `apart` gives each row's arm: then a repeat within an arm is
    a comment of its own, whose id ends in -2, -3 and so on.
    """
    missing = (rows["comment_id"] == "").to_numpy()
    if not missing.any():
        return
    texts = rows.loc[missing, list(_TEXTS)]
    groups = texts.groupby(list(_TEXTS), sort=False).ngroup().to_numpy()
    distinct = texts[~pd.Series(groups).duplicated().to_numpy()]
    hashes = [hashed_id(*row) for row in zip(*(distinct[c].tolist() for c in _TEXTS), strict=True)]
    made = pd.Series(pd.array(hashes, "str").take(groups))
    if apart is not None:
        occurrence = made.groupby([made, apart.to_numpy()[missing]]).cumcount() + 1
        made = made.where(occurrence == 1, made + "-" + occurrence.astype("str"))
    rows.loc[missing, "comment_id"] = made.array


def comments_of(sheet: Sheet, roles: Roles, rows: pd.DataFrame) -> pd.DataFrame:
    """Each comment once, and again wherever a later row says something else of it."""
    groups = pd.factorize(rows["comment_id"])[0]
    first = np.unique(groups, return_index=True)[1][groups]
    keep = first == np.arange(len(rows))
    extras = _extras(sheet, roles, groups)
    if not keep.all():
        for role in (*_TEXTS, "parent_id"):
            keep |= _differs(rows[role].array, first)
    comments = rows[keep]
    extra = pd.array(extras, "str").take(groups[keep]) if extras else ""
    return comments.assign(extra=extra, row=comments.index)


def ids(sheet: Sheet, column: str, faults: Faults) -> pd.Series:
    cells = checked(sheet, column, limits.MAX_ID_LENGTH, faults).str.strip()
    rounded = cells[cells.str.fullmatch(_ROUNDED)]
    if len(rounded):
        sheet.warnings.append(
            f'{sheet.place(rounded.index[0], column)}: "{rounded.iloc[0]}" looks like a long id '
            "that a spreadsheet has rounded. If so, go back to the original file, and format the "
            "column as text."
        )
    if len(cells) and cells.str.fullmatch(r"\d+\.0").all():
        sheet.warnings.append(
            f'{sheet.name}, column "{column}": every id ends in ".0" and is kept so. It will not '
            "match the same id without that in another file."
        )
    return cells


def _doubt_gaps(sheet: Sheet, roles: Roles) -> None:
    """R writes NA for a missing parent, and annotators would be shown that."""
    for column in columns_of(roles, "parent") + columns_of(roles, "title"):
        cells = sheet.cells[column]
        if len(gaps := cells[cells.isin(_GAPS)]) > 1 and (cells != "").all():
            sheet.warnings.append(
                f'{sheet.place(gaps.index[0], column)}: "{gaps.iloc[0]}" is kept as text, in '
                f"{len(gaps):,} rows. If it means that there is none, empty those cells."
            )


def _texts(sheet: Sheet, column: str, faults: Faults) -> pd.Series:
    cells = checked(sheet, column, limits.MAX_TEXT_LENGTH, faults)
    return cells.mask(blank, "") if (blank := cells.str.isspace()).any() else cells


def checked(sheet: Sheet, column: str, limit: int, faults: Faults) -> pd.Series:
    cells = sheet.cells[column]
    cause = f"it is longer than {limit:,} characters, which is the limit. Shorten it."
    faults.at(sheet, cells.index[cells.str.len() > limit], column, cause)
    return cells


def _differs(cells: pd.api.extensions.ExtensionArray, first: np.ndarray) -> np.ndarray:
    """Whether each cell differs from the one at `first`, found without copying the texts."""
    numbers = pd.factorize(cells)[0]
    return numbers != numbers[first]


def _extras(sheet: Sheet, roles: Roles, groups: np.ndarray) -> list[str]:
    """The other columns of each comment as JSON, less those that vary between its rows."""
    kept, varying = {}, []
    for column in columns_of(roles, EXTRA):
        cells = sheet.cells[column].set_axis(groups)
        cells = cells[is_filled(cells)]
        first = cells[~cells.index.duplicated()]
        if (cells.array != first.reindex(cells.index).array).any():
            varying.append(f'"{column}"')
        elif len(first):
            kept[column] = first.reindex(range(groups.max() + 1), fill_value="").tolist()
    if varying:
        sheet.warnings.append(
            f"{sheet.name}: these columns differ between the rows of one comment, so they are "
            f"not kept with it: {', '.join(varying)}. One that describes the annotator can be "
            "kept with them (--map person:NAME=COLUMN)."
        )
    filled = (
        {column: cell for column, cell in zip(kept, cells, strict=True) if cell}
        for cells in zip(*kept.values(), strict=True)
    )
    return [json.dumps(extra) if extra else "" for extra in filled]
