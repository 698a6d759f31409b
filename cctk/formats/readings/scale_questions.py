"""Questions about what the values of ratings and labels mean."""

from collections import Counter

from cctk.formats import values
from cctk.formats.faults import CellError, listed, quoted
from cctk.formats.ratings.assembly import label_reader
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.readings import words
from cctk.formats.readings.own_scales import (
    MOST_POINTS,
    in_order,
    own_numbers,
    own_words,
    thresholds,
    zero_or_one,
)
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.roles import EXTRA, of_kind
from cctk.formats.table import Table


def which_scale(view: View) -> Question | None:
    tally: Counter[str] = Counter()
    for table, cells in zip(view.tables, view.cells, strict=True):
        if not cells.items:
            continue
        if question := _which_is_toxic(table, cells, view):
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


def which_labels(table: Table, view: View) -> Question | None:
    """A column of labels whose values are not 0 and 1."""
    name = table.column("label")
    if name is None or table.of_kind("level"):
        return None
    column, read = view.column(table, name), label_reader(table, view.meanings)
    try:
        for cell in column.tally:
            read(cell)
    except CellError:
        pass
    else:
        return None
    labels = sum(n for cell, n in column.tally.items() if values.key(cell) in (0.0, 1.0))
    is_slip = labels > 0.95 * column.tally.total()
    if is_slip or not (column.items or 1 < len(column.keys) <= MOST_POINTS):
        return None
    answers = []
    if table.has_ratings:
        answers.append(Answer(f"{quoted(name)} is not read as a label.", 1, {name: EXTRA}))
    elif not column.items:
        for ranked, start, weight in thresholds(in_order(column.tally)):
            recode = tuple((cell, str(int(at >= start))) for at, cell in enumerate(ranked))
            says = f"The label is toxic where it is {listed(ranked[start:])}."
            answers.append(Answer(says, weight, {name: "label"}, recode))
    if not (name in table.mapped or table.has_ratings):
        says = f"{quoted(name)} holds ratings, and not labels."
        answers.append(Answer(says, 0.7 if len(column.keys) > 2 else 0.1, {name: "code"}))
    says = f"{table.name}: {quoted(name)} holds {listed(column.tally)}, and a label is 0 or 1."
    return Question(Doubt("scale", says, table.name, (name,)), answers)


def _which_is_toxic(table: Table, cells: RatingCells, view: View) -> Question | None:
    """Answers of yes and no to a question such as "acceptable?", where no is the toxic one."""
    columns, meanings = tuple(table.of_kind("code")), view.meanings
    if view.scale or not columns or not all(map(words.names_harmlessness, columns)):
        return None
    if cells.scale(None) not in ("binary", None) or any(map(meanings.is_recoded, cells.tally)):
        return None
    no, yes = meanings.code("0", "binary"), meanings.code("1", "binary")
    turned = tuple(
        (cell, str(no if meanings.code(cell, "binary") == yes else yes))
        for cell in cells.tally
        if not values.is_missing(cell)
    )
    says = (
        f"{table.name}: under {listed(columns)}, yes or 1 could mean that a comment is not toxic."
    )
    answers = [
        Answer("No or 0 is toxic, and yes or 1 is not.", 1, recode=turned),
        Answer("Yes or 1 is toxic, and no or 0 is not.", 0.2, settings={"scale": "binary"}),
    ]
    return Question(Doubt("scale", says, table.name, columns), answers)
