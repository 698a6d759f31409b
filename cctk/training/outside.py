"""Folds for a model that runs elsewhere, and checking the predictions that come back."""

from collections.abc import Sequence

import pandas as pd

from cctk.errors import InputError
from cctk.formats.sheet import Sheet, plain_name
from cctk.schemes.scheme import ARMS
from cctk.training.plans import Plan
from cctk.training.splits import TEST, UNUSED, VALIDATION

PREFIX = "imported:"
"""Starts the model name of a run whose predictions were imported."""

_COLUMNS = {
    "fold": "fold",
    "part": "part",
    "commentid": "comment_id",
    "prediction": "prediction",
    "probability": "prediction",
}


def fold_table(plan: Plan) -> pd.DataFrame:
    """One row a comment and fold, with an empty `prediction` to fill in."""
    labels = [f"label_{arm}" for arm in ARMS]
    comments = plan.examples[["comment_id", "text", "parent", *labels]]
    comments = comments.astype(dict.fromkeys(labels, "Int64"))
    table = pd.concat(comments.assign(fold=fold, part=plan.parts[fold]) for fold in plan.parts)
    return table.loc[table["part"] != UNUSED, ["fold", "part", *comments]].assign(prediction="")


def header_fit(row: Sequence[str]) -> int:
    return sum(plain_name(cell) in _COLUMNS for cell in row)


def tidy(sheet: Sheet) -> pd.DataFrame:
    """The rows with a prediction: `comment_id`, `prediction`, and any `fold` and `part`."""
    named = {column: _COLUMNS.get(plain_name(column)) for column in sheet.cells}
    for role in dict.fromkeys(_COLUMNS.values()):
        count = list(named.values()).count(role)
        if count > 1 or (not count and role in ("comment_id", "prediction")):
            raise InputError(
                f'{sheet.name} needs one column "{role}", and has {count}. Its columns should be '
                "fold, comment_id and prediction. Nothing was imported."
            )
    if "part" in named.values() and "fold" not in named.values():
        raise InputError(
            f'{sheet.name} has a column "part" and none "fold". A comment has another part in each '
            "fold, so a model trained on one fold would be tested on its own training comments. "
            'Add "fold", or for a model with no training remove "part". Nothing was imported.'
        )
    table = pd.DataFrame({role: sheet.cells[c].str.strip() for c, role in named.items() if role})
    table = table[table["prediction"] != ""]
    if table.empty:
        raise InputError(f'{sheet.name} holds no prediction. Fill in its column "prediction".')
    numbers = pd.to_numeric(table["prediction"].str.replace(",", "."), errors="coerce")
    _refuse(table, ~numbers.between(0, 1), sheet, "prediction", "is not a probability from 0 to 1")
    table["prediction"] = numbers
    if "fold" in table:
        folds = pd.to_numeric(table["fold"], errors="coerce")
        _refuse(table, ~(folds >= 1) | (folds % 1 != 0), sheet, "fold", "is not a fold from 1 on")
        table["fold"] = folds.clip(upper=10**6).astype(int)
    table = table.drop_duplicates()
    repeated = table.duplicated([column for column in ("fold", "comment_id") if column in table])
    _refuse(table, repeated, sheet, "comment_id", "has another prediction in an earlier row")
    return table


def by_fold(table: pd.DataFrame, plan: Plan, sheet: Sheet) -> dict[int, pd.Series]:
    """Each fold's predictions, indexed as the examples are. Training comments' are ignored.

    A file with no `fold` gives every fold the same.
    """
    rows = pd.Index(plan.examples["comment_id"]).get_indexer(table["comment_id"])
    _refuse(table, rows < 0, sheet, "comment_id", "is not a labelled comment of this study")
    table = table.assign(row=rows)
    found = {}
    for fold, parts in plan.parts.items():
        given = table[table["fold"] == fold] if "fold" in table else table
        if "part" in given:
            moved = given["part"].str.lower() != parts[given["row"]].to_numpy()
            why = (
                "is not this comment's part: the seed differs, or what is kept together, or labels "
                "have changed since the export. Give the export's options, or export again"
            )
            _refuse(given, moved, sheet, "part", why)
        predictions = given.set_index("row")["prediction"].reindex(parts.index)
        found[fold] = predictions[parts.isin([VALIDATION, TEST])]
        missing = plan.examples["comment_id"][found[fold].index[found[fold].isna()]]
        if len(missing):
            raise InputError(
                f"{sheet.name} has no prediction for {len(missing):,} validation or test "
                f"comments of fold {fold}, such as {', '.join(missing[:3])}. Add them, or check "
                "that the seed is that of the export. Nothing was imported."
            )
    return found


def doubts(table: pd.DataFrame, plan: Plan, sheet: Sheet) -> list[str]:
    """What the researcher should check about a file that `by_fold` has accepted."""
    if "fold" not in table:
        return []
    said = []
    if (last := table["fold"].max()) > plan.config.folds:
        said.append(f"{sheet.name} has {last} folds. Only the first {plan.config.folds} are used.")
    # Predictions for just the held-out comments would not have fitted other splits.
    held_out = plan.parts.isin([VALIDATION, TEST]).sum().sum()
    if "part" not in table and (table["fold"] <= plan.config.folds).sum() > held_out:
        said.append(
            f'{sheet.name} has no column "part", so its splits cannot be checked. If they were '
            "exported with another seed, or before labels changed, a trained model is being "
            "tested on its own training comments."
        )
    return said


def _refuse(table: pd.DataFrame, wrong: pd.Series, sheet: Sheet, column: str, why: str) -> None:
    if wrong.any():
        row, value = next(iter(table.loc[wrong, column].items()))
        raise InputError(f'{sheet.place(row, column)}: "{value[:80]}" {why}. Nothing was imported.')
