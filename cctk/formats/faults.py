"""Collecting what is wrong with an import, so that one message lists the first several."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from cctk.formats.sheet import Sheet

MAX_LISTED = 10
_QUOTED_LENGTH = 60


class CellError(ValueError):
    """A cell cannot be read. The message says why, but not where."""


class Faults:
    def __init__(self) -> None:
        self.listed: list[str] = []
        self.count = 0

    def add(self, message: str) -> None:
        self.add_many(1, [message])

    def add_many(self, count: int, messages: Iterable[str]) -> None:
        """Only the messages that will be listed are taken, so pass a generator."""
        self.count += count
        self.listed.extend(islice(messages, MAX_LISTED - len(self.listed)))

    def each(self, rows: pd.DataFrame, describe: Callable[[Any], str]) -> None:
        self.add_many(len(rows), map(describe, rows.head(MAX_LISTED).itertuples()))

    def at(self, sheet: Sheet, rows: pd.Index, column: str | None, cause: str) -> None:
        self.add_many(len(rows), (f"{sheet.place(row, column)}: {cause}" for row in rows))

    def parse(
        self, sheet: Sheet, column: str, cells: pd.Series, read: Callable[[str], Any]
    ) -> pd.Series:
        """Read each distinct cell once. One that cannot be read is a fault, and comes out None."""
        positions, distinct = pd.factorize(cells)
        values = np.full(len(distinct), None, dtype=object)
        causes = {}
        for position, cell in enumerate(distinct.tolist()):
            try:
                values[position] = read(cell)
            except CellError as error:
                causes[position] = error
        wrong = np.flatnonzero(np.isin(positions, list(causes)))
        self.add_many(
            len(wrong),
            (f"{sheet.place(cells.index[at], column)}: {causes[positions[at]]}" for at in wrong),
        )
        return pd.Series(values[positions], index=cells.index, dtype=object)

    def lines(self) -> list[str]:
        unlisted = self.count - len(self.listed)
        return [*self.listed, f"And {unlisted:,} more."] if unlisted else self.listed


def quoted(text: str) -> str:
    """A user's text for a message: on one line, and not too long."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= _QUOTED_LENGTH else f'"{line[:_QUOTED_LENGTH]}…"'


def listed(texts: Iterable[str], most: int = 6, last: str = " and ") -> str:
    """Users' texts for a message, such as `"a", "b" and 3 more`."""
    names = [quoted(text) for text in texts]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return last.join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
