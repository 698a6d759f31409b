"""Answers of yes and no to a question such as "acceptable?", where no is the toxic one."""

from cctk.formats.faults import listed
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.readings import words
from cctk.formats.readings.question import Answer, Question
from cctk.formats.readings.reading import Doubt
from cctk.formats.readings.view import View
from cctk.formats.table import Table
from cctk.formats.values import is_missing


def which_is_toxic(table: Table, cells: RatingCells, view: View) -> Question | None:
    columns, meanings = tuple(table.of_kind("code")), view.meanings
    if view.scale or not columns or not all(map(words.names_harmlessness, columns)):
        return None
    if cells.scale(None) not in ("binary", None) or any(map(meanings.is_recoded, cells.tally)):
        return None
    no, yes = meanings.code("0", "binary"), meanings.code("1", "binary")
    turned = tuple(
        (cell, str(no if meanings.code(cell, "binary") == yes else yes))
        for cell in cells.tally
        if not is_missing(cell)
    )
    says = (
        f"{table.name}: under {listed(columns)}, yes or 1 could mean that a comment is not toxic."
    )
    answers = [
        Answer("No or 0 is toxic, and yes or 1 is not.", 1, recode=turned),
        Answer("Yes or 1 is toxic, and no or 0 is not.", 0.2, settings={"scale": "binary"}),
    ]
    return Question(Doubt("scale", says, table.name, columns), answers)
