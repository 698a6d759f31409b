"""What scales of numbers and of words both need."""

from cctk.errors import InputError
from cctk.formats.faults import quoted
from cctk.formats.readings.question import Answer, Question
from cctk.formats.readings.reading import Doubt
from cctk.formats.readings.view import View
from cctk.formats.roles import of_kind

MOST_POINTS = 11


def starts(low: int, high: int) -> list[tuple[int, float]]:
    """Where toxic may start: most likely just above the middle, and next at the middle."""
    above = (low + high) // 2 + 1
    order = sorted(range(low + 1, high + 1), key=lambda start: abs(start - above + 0.1))
    return list(zip(order, (1, 0.6, 0.3, 0.2), strict=False))


def doubt_at(view: View, value: str, cause: str) -> Doubt:
    """A doubt that starts with the first place where the value is written."""
    for table, cells in zip(view.tables, view.cells, strict=True):
        columns = tuple(table.of_kind("code", "count"))
        if value in of_kind(table.roles, "count").values():
            return Doubt("scale", f"{table.name}: {quoted(value)} {cause}", table.name, columns)
        for column, items in cells.items.items():
            if (found := items.str.strip() == value).any():
                says = f"{table.sheet.place(found.idxmax(), column)}: {quoted(value)} {cause}"
                return Doubt("scale", says, table.name, columns)
    raise AssertionError(value)


def question_of(view: View, doubt: Doubt, answers: list[Answer]) -> Question | None:
    if not answers and not view.files.any_scheme:
        raise InputError(
            f"{doubt.says} A study's codes cannot change. Correct the file, or import it into a "
            "new study, which can take the file's scale."
        )
    return Question(doubt, answers) if answers else None
