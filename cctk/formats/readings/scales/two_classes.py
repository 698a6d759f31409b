"""A column of labels whose values are not 0 and 1."""

from cctk.formats import values
from cctk.formats.faults import CellError, listed, quoted
from cctk.formats.ratings.given_labels import label_reader
from cctk.formats.readings.question import Answer, Question
from cctk.formats.readings.reading import Doubt
from cctk.formats.readings.scales.shared import MOST_POINTS
from cctk.formats.readings.scales.worded import in_order, thresholds
from cctk.formats.readings.view import View
from cctk.formats.roles import EXTRA
from cctk.formats.table import Table


def which_labels(table: Table, view: View) -> Question | None:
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
