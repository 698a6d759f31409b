"""One row a comment, with one thing said of it: a label, or one person's rating."""

from collections.abc import Iterator

from cctk.formats.faults import quoted
from cctk.formats.readings.layouts import rating_rows
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table


def offers(table: Table, view: View) -> Iterator[Answer]:
    if rating_rows.fits(table):
        return
    for column in view.free(table):
        name, weight = column.name, column.as_ratings / 2
        if weight and column.is_binary:
            says = f"{quoted(name)} is each comment's label, toxic or not. There are no ratings."
            yield Answer(says, weight * (1 if len(view.tables) == 1 else 0.4), {name: "label"})
            weight /= 2
        if weight:
            yield Answer(
                f"{quoted(name)} holds one rating of each comment.", weight, {name: "code"}
            )
