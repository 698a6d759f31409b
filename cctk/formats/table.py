"""A sheet with the role of each column, as its headers and the options say."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cctk.formats.roles import EXTRA, Roles, columns_of, has_ratings, of_kind
from cctk.formats.sheet import Sheet

_SAMPLE_ROWS = 3_000
_MOST_DISTINCT = 0.7


@dataclass
class Table:
    sheet: Sheet
    roles: Roles
    mapped: set[str]
    """The columns whose role an option gave."""
    arm: str | None
    """The arm that an option gave to the file."""
    person: str | None = None
    """Whose ratings these are, where the file or its only column of codes is named after them."""

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def cells(self) -> pd.DataFrame:
        return self.sheet.cells

    def column(self, role: str) -> str | None:
        return next(iter(columns_of(self.roles, role)), None)

    def of_kind(self, *kinds: str) -> list[str]:
        return [column for kind in kinds for column in of_kind(self.roles, kind)]

    def place(self, row: int, kind: str) -> str:
        """For a message: the row, and the column of this kind of role if there is just one."""
        columns = self.of_kind(kind)
        return self.sheet.place(row, columns[0] if len(columns) == 1 else None)

    @property
    def free(self) -> list[str]:
        """The columns that neither a header nor an option explains."""
        return [column for column in columns_of(self.roles, EXTRA) if column not in self.mapped]

    @property
    def has_ratings(self) -> bool:
        return has_ratings(self.roles)

    @property
    def has_labels(self) -> bool:
        return bool(self.of_kind("label", "level"))

    @property
    def names_comments(self) -> bool:
        return bool(self.of_kind("text", "comment_id"))

    @property
    def lists_people(self) -> bool:
        """Whether it holds annotators' attributes and nothing else."""
        return bool(self.of_kind("person")) and not (self.names_comments or self.has_ratings)

    @cached_property
    def comments(self) -> np.ndarray:
        """For each row, a number that the rows of one comment in one arm share."""
        return self.groups(self.of_kind("comment_id") or self.of_kind("text", "parent", "title"))

    def groups(self, columns: Iterable[str]) -> np.ndarray:
        """For each row, a number that it shares with the rows equal in these and in the arm."""
        keys = [*columns, *self.of_kind("arm")]
        return self.cells.groupby(keys, sort=False).ngroup().to_numpy()

    @property
    def repeats_comments(self) -> bool:
        """Whether comments have several rows as a rule, and not by the odd coincidence."""
        return bool(self.comments.max() + 1 <= _MOST_DISTINCT * len(self.cells))

    @property
    def has_one_row_a_comment(self) -> bool:
        return bool(self.comments.max() + 1 == len(self.cells))

    def varies_within_comments(self, column: str) -> bool:
        cells, comments = self.sample
        filled = cells[column].mask(cells[column] == "")
        return bool(filled.groupby(comments).nunique().max() > 1)

    @cached_property
    def sample(self) -> tuple[pd.DataFrame, np.ndarray]:
        """All rows of some comments from all over the table, and their numbers in `comments`."""
        chosen = self.comments % (len(self.cells) // _SAMPLE_ROWS + 1) == 0
        return self.cells[chosen], self.comments[chosen]
