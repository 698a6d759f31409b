"""A table's ratings: the code of each, who gave it, and in which arm."""

import unicodedata
from collections import Counter
from functools import cached_property, partial

import pandas as pd

from cctk.formats.batch import NO_POSITION, parent_id_of
from cctk.formats.faults import Faults
from cctk.formats.import_options import Scale
from cctk.formats.ratings import graded, lists, votes
from cctk.formats.ratings.comments import ids
from cctk.formats.roles import COUNTED, OF_PARENT, columns_of, is_slot, of_kind
from cctk.formats.sheet import plain_name
from cctk.formats.table import Table
from cctk.formats.values import Meanings
from cctk.schemes.scheme import ARMS, NO_CONTEXT


class Arms:
    """The arm of each row of a table."""

    def __init__(self, table: Table, meanings: Meanings, faults: Faults) -> None:
        self._table, self._faults = table, faults
        given, usual, column = table.arm, meanings.scheme.defaults.arms, table.column("arm")
        if len(usual) == 1 and not column:
            given = given or usual[0]
        self.by_row = pd.Series(given or "", index=table.cells.index, dtype="str")
        """Empty where nothing names one."""
        if column:
            cells, before = table.cells[column], faults.count
            named = faults.parse(table.sheet, column, cells, meanings.arm)
            if given:
                cause = f"it is not {given}, the arm given for the file. Leave that out (--arm)."
                faults.at(table.sheet, cells.index[named.notna() & (named != given)], column, cause)
            # A cell that was reported as wrong should not be reported as empty too.
            otherwise = given or (ARMS[0] if faults.count > before else "")
            self.by_row = named.fillna(otherwise).astype("str")

    def give(self, found: pd.DataFrame, arm: str, column: str) -> pd.DataFrame:
        """What was found in a column, in the column's own `arm` or else in its row's."""
        found = found.assign(arm=arm or self.by_row.reindex(found["row"]).array)
        unnamed = pd.Index(found.loc[found["arm"] == "", "row"].unique())
        cause = f"it is empty. Write {' or '.join(ARMS)}."
        self._faults.at(self._table.sheet, unnamed, self._table.column("arm") or column, cause)
        return found


class RatingCells:
    """The ratings as they are written, whether one to a cell, listed or counted."""

    def __init__(self, table: Table, meanings: Meanings, faults: Faults) -> None:
        self.table, self.meanings, self.faults = table, meanings, faults
        codes = table.of_kind("code")
        self._lists = {column for column in codes if lists.holds_lists(table, column, meanings)}
        self.items = {
            column: lists.items(table, column, faults)
            if column in self._lists
            else table.cells[column]
            for column in codes
        }
        """By column, one rating's text in each entry, under its row's number."""
        self.is_one_row_a_rating = len(codes) == 1 and not self._lists
        if counted := table.of_kind(*COUNTED):
            counts = votes.read(table, faults)
            self.items = {counted[0]: votes.items(table, counts)}
            is_one_hot = bool(table.of_kind("count")) and counts.sum(axis=1).max() <= 1
            self.is_one_row_a_rating = bool(is_one_hot)

    @cached_property
    def tally(self) -> Counter[str]:
        """How often each value is written."""
        tally: Counter[str] = Counter()
        for items in self.items.values():
            for cell, times in items.value_counts(sort=False).items():
                tally[cell.strip()] += int(times)
        del tally[""]
        return tally

    def scale(self, given: Scale | None) -> Scale | None:
        """The scale that the values are on, or None if they could be on two."""
        if self.table.of_kind("raters"):
            return "binary"
        if given:
            return given
        if self.table.of_kind("count") or list(self.items) == ["codes_parent"]:
            return "codes"
        if all(plain_name(column).startswith("toxcodes") for column in self.items):
            return "normalized"
        return self.meanings.scale_of(self.tally)

    def ratings(self, rows: pd.DataFrame, scale: Scale, arms: Arms) -> pd.DataFrame:
        table = self.table
        found = pd.concat([self._column(column, rows, scale, arms) for column in self.items])
        if len(self.items) > 1:
            found = found.sort_values("row", kind="stable")
        found = found.reset_index(drop=True).assign(position=NO_POSITION, features="")
        if self.is_one_row_a_rating and table.of_kind("feature"):
            marked = graded.marked(table, "feature", self.meanings.scheme, self.faults)
            found["features"] = marked.reindex(found["row"]).array
        unknown = found[found["annotator"] == ""]
        found.loc[unknown.index, "position"] = unknown.groupby(["comment_id", "arm"]).cumcount()
        return found

    def _column(self, column: str, rows: pd.DataFrame, scale: Scale, arms: Arms) -> pd.DataFrame:
        table, items, comment_ids = self.table, self.items[column], rows["comment_id"]
        arm = of_kind(table.roles, "code").get(column, "")
        if arm == OF_PARENT:
            # Replies to one parent each repeat its ratings.
            said = pd.DataFrame({"parent": rows["parent"], "cell": table.cells[column]})
            parents = said[said["parent"] != ""].drop_duplicates()["parent"]
            items, comment_ids = items[items.index.isin(parents.index)], parents.map(parent_id_of)
        is_slip = self.meanings.has_few_strays(self.tally, scale)
        read = partial(self.meanings.code, scale=scale, suggest_recode=is_slip)
        found = beside(self.faults.parse(table.sheet, column, items, read), "code", comment_ids)
        found["annotator"] = self._annotators(column, items)
        found = found[found["code"].notna()].astype({"code": "int64"})
        return arms.give(found, NO_CONTEXT if arm == OF_PARENT else arm, column)

    def _annotators(self, column: str, items: pd.Series) -> pd.api.extensions.ExtensionArray | str:
        table = self.table
        role = table.roles[column] if column in table.of_kind("code") else "code"
        codes = columns_of(table.roles, role)
        people = columns_of(table.roles, role.replace("code", "annotator"))
        if len(codes) > 1:
            if len(people) != len(codes):
                return "" if is_slot(column) else column
            people = [people[codes.index(column)]]
        if not people and role != f"code:{OF_PARENT}" and len(self.items) == 1:
            people = columns_of(table.roles, "annotator")
        if not people:
            return table.person if table.person and self.is_one_row_a_rating else ""
        if column in self._lists:
            names = lists.annotators(table, people[0], column, items, self.faults)
        else:
            names = ids(table.sheet, people[0], self.faults)
            names = names if names.index is items.index else names.reindex(items.index)
        return names_of(names, table.person)


def names_of(cells: pd.Series, file_owner: str | None) -> pd.api.extensions.ExtensionArray:
    """Annotators' names. A `file_owner` replaces a lone name, and goes before each of several."""
    positions, distinct = pd.factorize(cells)
    names = [unicodedata.normalize("NFC", name).strip() for name in distinct]
    if file_owner and len(set(names) - {""}) > 1:
        names = [f"{file_owner} {name}".strip() for name in names]
    elif file_owner:
        names = [file_owner] * len(names)
    return pd.array(names, "str").take(positions)


def beside(cells: pd.Series, name: str, comment_ids: pd.Series) -> pd.DataFrame:
    """The cells as the column `name`, each with its row's comment."""
    owners = comment_ids.reindex(cells.index).array
    return pd.DataFrame({"comment_id": owners, name: cells.to_numpy(), "row": cells.index})
