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
        if not weight:
            continue
        # A column that several files have is likely to be each one's own answers.
        is_shared = any(name in other.cells for other in view.others(table))
        if column.is_binary:
            says = f"{quoted(name)} is each comment's label, toxic or not. There are no ratings."
            yield Answer(says, weight, {name: "label"})
        if is_shared:
            weight *= 2
        elif column.is_binary:
            weight /= 2
        yield Answer(f"{quoted(name)} holds one rating of each comment.", weight, {name: "code"})
