"""What a column's cells look like, judged from a sample of them."""

from collections import Counter
from functools import cached_property

import pandas as pd

from cctk.formats import values
from cctk.formats.import_options import Scale
from cctk.formats.readings import words
from cctk.formats.values import Meanings

CATEGORY = 0.12
"""The `as_answers` of a column of a few recurring words that give no hint of their meaning."""

_SAMPLE = 2_000
_MOST_POINTS = 11
_MOST_WORDS = 8
_LONGEST_ANSWER = 80


class Column:
    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name = name
        filled = cells[cells != ""]
        counted = filled.iloc[:: len(filled) // _SAMPLE + 1].value_counts(sort=False)
        self.tally: Counter[str] = Counter()
        """How often each value is in the sample. Missing values are left out."""
        for cell, times in zip(counted.index.tolist(), counted.tolist(), strict=True):
            if len(cell) > _LONGEST_ANSWER or not values.is_missing(cell):
                self.tally[cell.strip()] += times

    @cached_property
    def keys(self) -> set[values.Key]:
        return {values.key(cell[: _LONGEST_ANSWER + 1]) for cell in self.tally}

    @cached_property
    def numbers(self) -> list[float]:
        """Its distinct values in order, or none unless all are numbers."""
        numbers = sorted(key for key in self.keys if isinstance(key, float))
        return numbers if len(numbers) == len(self.keys) else []

    @property
    def holds_counts(self) -> bool:
        if self.numbers:
            return all(number >= 0 and number.is_integer() for number in self.numbers)
        return bool(self.keys) and self.keys <= {"true", "false", "x"}

    @property
    def is_binary(self) -> bool:
        return len(self.keys) <= 2 and (not self.numbers or self.keys <= {0.0, 1.0})

    @cached_property
    def prose(self) -> float:
        """The share of its distinct cells that read like a comment."""
        cells = [cell for cell in self.tally if any(map(str.isalpha, cell[:100]))]
        long = [cell for cell in cells if " " in cell or (len(cell) > 6 and not cell.isascii())]
        return sum(not cell.startswith(("[", "{")) for cell in long) / max(len(self.tally), 1)

    @property
    def holds_texts(self) -> bool:
        return self.prose >= 0.5 and self.mean_length > 10 and not self.as_answers >= 0.5

    @property
    def holds_names(self) -> bool:
        """Whether its cells are words that recur, as `ann` or `w17` would."""
        recur = 2 * len(self.tally) <= self.tally.total()
        return recur and all(cell[0].isalpha() for cell in self.tally) and self.as_answers < 0.5

    @property
    def is_named_otherwise(self) -> bool:
        """Whether its header is a few words that name something else than ratings or people."""
        is_short = len(words.tokens(self.name)) <= 3
        return is_short and (words.names_measure(self.name) or words.names_bookkeeping(self.name))

    @property
    def mean_length(self) -> float:
        return sum(map(len, self.tally)) / max(len(self.tally), 1)

    @cached_property
    def items(self) -> "Column | None":
        """The items of its cells as a column, if its cells are lists."""
        lists = [values.split(cell) for cell in list(self.tally)[:200]]
        if self.numbers and not any("," in cell for cell in self.tally):
            return None
        if 2 * sum(len(items) > 1 for items in lists) < max(len(lists), 1):
            return None
        return Column(self.name, pd.Series([i for items in lists for i in items], dtype="str"))

    def holds_codes(self, meanings: Meanings, scale: Scale) -> bool:
        """Mostly, so that a slip in an annotator's column is reported and does not hide it."""
        if len(self.tally) > 10 * _MOST_POINTS:
            return False
        coded = sum(n for cell, n in self.tally.items() if meanings.is_code(cell, scale))
        return 2 * coded > self.tally.total()

    @cached_property
    def as_answers(self) -> float:
        """From 0 to 1, how much its values alone look like answers about toxicity."""
        if not self.keys or len(self.keys) > _MOST_POINTS + 2:
            return 0
        numbers = [key for key in self.keys if isinstance(key, float)]
        points = [n for n in numbers if -5 <= n <= 10 and (n.is_integer() or n == 0.5)]
        in_points = sum(n for cell, n in self.tally.items() if values.key(cell) in points)
        if in_points > 0.8 * self.tally.total():
            return 0.5 if len(self.keys) > 1 else 0.15
        if numbers == list(self.keys) or self.mean_length > _LONGEST_ANSWER:
            return 0
        hinted = sum(words.severity(cell) is not None for cell in self.tally)
        is_answer = self.mean_length < 20 or len(self.tally) < self.tally.total() / 2
        if 2 * hinted >= len(self.tally) and is_answer:
            if len(self.keys) == 1:
                return 0.15
            return 0.5 if self.keys <= {"yes", "no", "true", "false"} else 1
        is_category = 1 < len(self.keys) <= min(_MOST_WORDS, self.tally.total() - 1)
        return CATEGORY if is_category else 0

    @property
    def as_ratings(self) -> float:
        """As `as_answers`, and raised or lowered by what its header hints at."""
        if words.names_measure(self.name):
            return self.as_answers / 10
        if words.names_bookkeeping(self.name):
            return self.as_answers / (2 if words.names_rating(self.name) else 10)
        if words.kinds_of_abuse(self.name):
            return self.as_answers * words.abuse_weight(self.name)
        return self.as_answers * (2 if words.names_rating(self.name) else 1)
