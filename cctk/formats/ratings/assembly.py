"""One table taken apart into a batch."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits, values
from cctk.formats.batch import Batch
from cctk.formats.faults import Faults
from cctk.formats.import_options import Scale
from cctk.formats.ratings import comments, graded
from cctk.formats.ratings.codes import Arms, RatingCells, beside, names_of
from cctk.formats.roles import COUNTED, EXTRA, IGNORE, columns_of, of_kind
from cctk.formats.table import Table
from cctk.formats.values import Meanings


def check(table: Table) -> None:
    """Refuse a table that no reading of its other columns could mend."""
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows to import. Check that it is the right file.")
    for role, count in Counter(table.roles.values()).items():
        is_paired = role == "annotator" and count == len(columns_of(table.roles, "code"))
        may_be_shared = role.partition(":")[0] in ("code", "count", EXTRA, IGNORE)
        if count > 1 and not (may_be_shared or is_paired):
            columns = " and ".join(f'"{column}"' for column in columns_of(table.roles, role))
            raise InputError(f"{table.name}: {columns} both have the role {role}. Choose one.")
    for first, second in ((["code"], COUNTED), (["count"], ["share"])):
        if (one := table.of_kind(*first)) and (other := table.of_kind(*second)):
            raise InputError(
                f'{table.name}: "{one[0]}" and "{other[0]}" would each give the ratings. Leave one '
                "out (--map ignore=COLUMN)."
            )


def batch_of(cells: RatingCells, file: int, scale: Scale) -> Batch:
    table, meanings, faults = cells.table, cells.meanings, cells.faults
    parts: dict[str, list[pd.DataFrame]] = {"attributes": _attributes(table, faults)}
    if table.names_comments:
        rows = comments.rows_of(table.sheet, table.roles, faults)
        arms = Arms(table, meanings, faults)
        comments.give_ids(rows, None if cells.is_one_row_a_rating else arms.by_row)
        parts |= {
            "ratings": [cells.ratings(rows, scale, arms)] if cells.items else [],
            "labels": _labels(cells, rows, arms),
            "scores": _scores(table, rows, faults),
            "comments": [comments.comments_of(table.sheet, table.roles, rows)],
        }
    return Batch.of(**{name: [part.assign(file=file) for part in parts[name]] for name in parts})


def label_reader(table: Table, meanings: Meanings) -> Callable[[str], int | None]:
    return partial(meanings.label, recoded=not (table.has_ratings or table.of_kind("level")))


def _labels(cells: RatingCells, rows: pd.DataFrame, arms: Arms) -> list[pd.DataFrame]:
    table, meanings, faults = cells.table, cells.meanings, cells.faults

    def parsed(column: str | None, read: Callable[[str], int | None]) -> pd.Series:
        if column is None:
            return pd.Series(None, table.cells.index, dtype=object)
        return faults.parse(table.sheet, column, table.cells[column], read)

    verdicts, levels = (
        {arm: column for column, arm in of_kind(table.roles, kind).items()}
        for kind in ("label", "level")
    )
    found = []
    for arm, column in (levels | verdicts).items():
        # Features that name no arm are the rating's, where their row has one.
        has_features = bool(arm) or not cells.is_one_row_a_rating
        kind = f"feature_{arm}".rstrip("_")
        given = rows[["comment_id"]].assign(
            label=parsed(verdicts.get(arm), label_reader(table, meanings)),
            level=parsed(levels.get(arm), partial(meanings.code, scale="codes")),
            features=graded.marked(table, kind, meanings.scheme, faults) if has_features else "",
            row=rows.index,
        )
        given = graded.reconciled(table.sheet, given, meanings.scheme, column)
        found.append(arms.give(given, arm, column))
    if table.of_kind("feature") and not (cells.is_one_row_a_rating or "" in levels | verdicts):
        table.sheet.warnings.append(
            f"{table.name}: the features were left out, because their rows have neither "
            "one rating nor a level. Put each rating in a row of its own, or add a level."
        )
    return found


def _scores(table: Table, rows: pd.DataFrame, faults: Faults) -> list[pd.DataFrame]:
    found = []
    for column, name in of_kind(table.roles, "score").items():
        cells = faults.parse(table.sheet, column, table.cells[column], values.score)
        found.append(beside(cells.dropna(), "score", rows["comment_id"]).assign(name=name))
    return found


def _attributes(table: Table, faults: Faults) -> list[pd.DataFrame]:
    """What a table says of its annotators, such as their age."""
    named = of_kind(table.roles, "person")
    if not named:
        return []
    people = table.of_kind("annotator")
    if len(people) == 1:
        names = names_of(comments.ids(table.sheet, people[0], faults), table.person)
    elif table.person and not people:
        names = pd.array([table.person] * len(table.cells), "str")
    else:
        raise InputError(
            f'{table.name}: "{next(iter(named))}" describes annotators, so each row must name '
            "one. Say which column does (--map annotator=COLUMN)."
        )
    found = []
    for column, name in named.items():
        cells = comments.checked(table.sheet, column, limits.MAX_ATTRIBUTE_LENGTH, faults)
        cells = cells.str.strip()
        said = pd.DataFrame({"annotator": names, "value": cells.array, "row": cells.index})
        said = said[said["annotator"] != ""].drop_duplicates(["annotator", "value"])
        found.append(said[~said["value"].map(values.is_missing).astype(bool)].assign(name=name))
    return found
