"""A file's levels and features, which are known by the names in the study's scheme."""

import json

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.formats import values
from cctk.formats.faults import Faults
from cctk.formats.roles import EXTRA, IGNORE, Roles, columns_of, has_ratings, of_kind
from cctk.formats.sheet import Sheet, plain_name
from cctk.formats.table import Table
from cctk.schemes.scheme import ARMS, Scheme, load_scheme
from cctk.schemes.scheme_files import BUILT_IN

_LEVEL_HEADERS = ("toxicitylevel", "level")
_LABEL_HEADER = "toxicity"


def assign(roles: Roles, scheme: Scheme, mapped: set[str]) -> Roles:
    """Give roles to the columns that only this scheme explains. Those `mapped` keep theirs."""
    free = {
        plain_name(column): column
        for column, role in reversed(roles.items())
        if role in (EXTRA, IGNORE) and column not in mapped
    }
    headers = {}
    if scheme.label_rule == "median":
        headers = dict.fromkeys(_LEVEL_HEADERS, "level") | {_LABEL_HEADER: "label"}
        headers |= {f"level_{arm}": f"level:{arm}" for arm in ARMS}
    for name in scheme.feature_names:
        headers[name] = f"feature:{name}"
        headers |= {f"{name}_{arm}": f"feature_{arm}:{name}" for arm in ARMS}
    roles = dict(roles)
    for header, role in headers.items():
        if (column := free.get(plain_name(header))) and role not in roles.values():
            roles[column] = role
    levels, labels = (
        [column for column in columns_of(roles, role) if column not in mapped]
        for role in ("level", "label")
    )
    if "annotator" in roles.values() and not has_ratings(roles):
        # One annotator's level is a rating, and their toxic-or-not follows from it.
        roles |= dict.fromkeys(labels, IGNORE) | dict.fromkeys(levels or labels, "code")
    return roles


def suggest_scheme(sheet: Sheet, roles: Roles) -> None:
    """A study's scheme cannot change, so say it if the file seems to be made for another."""
    unused = set(map(plain_name, columns_of(roles, EXTRA)))
    for name in BUILT_IN if unused else ():
        features = set(map(plain_name, load_scheme(name).feature_names))
        if features and features <= unused:
            sheet.warnings.append(
                f"{sheet.name} has the features of the scheme {name}. To read them and its "
                f"levels, import it into a new study with that scheme (--scheme {name})."
            )


def marked(table: Table, kind: str, scheme: Scheme, faults: Faults) -> pd.Series:
    """For each row, the features that it marks as a JSON list, or empty if it does not say."""
    sheet = table.sheet
    columns = {name: column for column, name in of_kind(table.roles, kind).items()}
    if not columns:
        return pd.Series("", index=sheet.cells.index, dtype="str")
    if unknown := [name for name in columns if name not in scheme.feature_names]:
        listed = ", ".join(scheme.feature_names) or "none"
        raise InputError(f'"{unknown[0]}" is not a feature of this study, which has {listed}.')
    names = [name for name in scheme.feature_names if name in columns]
    if absent := [f'"{name}"' for name in scheme.feature_names if name not in columns]:
        sheet.warnings.append(
            f"{sheet.name} has no column for {', '.join(absent)}, so no row has these features. "
            "If it names one otherwise, give that column the feature's role "
            "(--map feature:NAME=COLUMN)."
        )
    read = [faults.parse(sheet, columns[n], sheet.cells[columns[n]], values.mark) for n in names]
    cells = np.column_stack(read).astype(np.float64)
    # An empty cell means "no" in a file that never writes that, and otherwise "not answered".
    is_answered = ~np.isnan(cells).all(axis=1) if (cells == 0).any() else (cells == 1).any()
    lists = [json.dumps(np.array(names)[row].tolist()) for row in cells == 1]
    return pd.Series(np.where(is_answered, lists, ""), index=sheet.cells.index, dtype="str")


def reconciled(sheet: Sheet, given: pd.DataFrame, scheme: Scheme, column: str) -> pd.DataFrame:
    """The rows that have a `label` or a `level`. Where they have both, the level decides."""
    by_level = given["level"].dropna().map(scheme.label_of).reindex(given.index)
    wrong = given.index[by_level.notna() & given["label"].notna() & (by_level != given["label"])]
    if len(wrong):
        more = f" So it does in {len(wrong) - 1:,} more." * (len(wrong) > 1)
        sheet.warnings.append(
            f"{sheet.place(wrong[0], column)}: the label contradicts the level, so the row is kept "
            f"by its level.{more}"
        )
    levels = given["level"].map(str, na_action="ignore").astype("str").fillna("")
    label = by_level.astype("float64").fillna(given["label"].astype("float64"))
    return given.assign(label=label, level=levels)[label.notna()]
