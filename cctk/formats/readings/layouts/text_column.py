"""The comments are in a column whose header does not say so."""

import math
from collections.abc import Iterator

from cctk.formats.faults import quoted
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table


def offers(table: Table, view: View) -> Iterator[Answer]:
    columns = [column for column in view.free(table) if column.tally and not column.numbers]
    variety = max((len(column.tally) for column in columns), default=1)
    for column in columns:
        yield answer(column, len(column.tally) / variety)


def answer(column: Column, weight: float = 1) -> Answer:
    weight *= (0.005 + column.prose) * math.sqrt(min(column.mean_length, 100) / 25)
    if words.names_text(column.name):
        weight *= 2
    if words.names_parent(column.name):
        weight /= 8
    example = quoted(next(iter(column.tally)))
    says = f"{quoted(column.name)} holds the comments, the first being {example}."
    return Answer(says, weight, {column.name: "text"})
