"""The question of what the ratings' values mean. A file's own scale stays whole."""

from collections import Counter

from cctk.formats import values
from cctk.formats.readings.question import Question
from cctk.formats.readings.scales.inverted import which_is_toxic
from cctk.formats.readings.scales.numbers import own_numbers, zero_or_one
from cctk.formats.readings.scales.shared import MOST_POINTS
from cctk.formats.readings.scales.worded import own_words
from cctk.formats.readings.view import View
from cctk.formats.roles import of_kind


def which_scale(view: View) -> Question | None:
    tally: Counter[str] = Counter()
    for table, cells in zip(view.tables, view.cells, strict=True):
        if not cells.items:
            continue
        if question := which_is_toxic(table, cells, view):
            return question
        if (scale := cells.scale(view.scale)) is None:
            return zero_or_one(table, view)
        if scale == "codes" or not all(view.meanings.knows(cell, scale) for cell in cells.tally):
            tally.update(dict.fromkeys(of_kind(table.roles, "count").values(), 0))
            tally.update(cells.tally)
    tally = Counter({cell: n for cell, n in tally.items() if not values.is_missing(cell)})
    if not tally or len({values.key(cell) for cell in tally}) > 10 * MOST_POINTS:
        return None
    return own_words(tally, view) or own_numbers(tally, view)
