"""One row a comment, and columns of ratings whose headers name their arms."""

from collections.abc import Iterator

from cctk.formats.faults import listed
from cctk.formats.readings import words
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT


def offers(table: Table, view: View) -> Iterator[Answer]:
    if table.column("arm"):
        return
    columns: dict[str, list[str]] = {arm: [] for arm in ARMS}
    for column in view.free(table):
        arm = words.arm_of_header(column.name)
        if arm and (column.items or column).as_answers:
            columns[arm].append(column.name)
    if all(columns.values()):
        says = (
            f"The ratings without context are in {listed(columns[NO_CONTEXT])}, and those with "
            f"context in {listed(columns[CONTEXT])}."
        )
        roles = {name: f"code:{arm}" for arm in ARMS for name in columns[arm]}
        yield Answer(says, 20, roles, settings={"arm": None, "arm_of_file": ()})
