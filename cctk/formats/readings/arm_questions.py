"""Questions about the arm that a table's ratings belong to."""

from cctk.formats import values
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import words
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.roles import COUNTED, EXTRA, of_kind
from cctk.formats.table import Table
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT

_SAW = {CONTEXT: "The annotators saw the parent.", NO_CONTEXT: "The annotators saw no parent."}


def which_column(table: Table, view: View) -> Question | None:
    """A column such as `condition` that seems to name both arms."""
    if table.column("arm") or len(view.scheme.defaults.arms) == 1:
        return None
    if not (table.has_ratings or table.has_labels or table.arm or table.of_kind("annotator")):
        return None
    for name in table.free:
        if table.cells[name].head(50).nunique() > len(ARMS):
            continue
        arms = {cell: words.arm(name, cell) for cell in view.column(table, name).tally}
        if set(arms.values()) == set(ARMS):
            recode = tuple(
                (cell, arm) for cell, arm in arms.items() if arm and not values.arm_named(cell)
            )
            meant = " and ".join(f"{quoted(cell)} is {arm}" for cell, arm in arms.items())
            named = {"arm": None, "arm_of_file": ()}
            answers = [
                Answer(f"{quoted(name)} names the arm: {meant}.", 1, {name: "arm"}, recode, named),
                Answer(f"{quoted(name)} does not name the arm.", 0.1, {name: EXTRA}),
            ]
            says = f"{table.name}: {quoted(name)} holds {listed(arms)}, which could be the arms."
            return Question(Doubt("arm", says, table.name, (name,)), answers)
    return None


def which_arm(table: Table, view: View) -> Question | None:
    if table.arm or table.column("arm") or len(view.scheme.defaults.arms) == 1:
        return None
    said = of_kind(table.roles, "code") | of_kind(table.roles, "label")
    said |= of_kind(table.roles, "level") | dict.fromkeys(table.of_kind(*COUNTED), "")
    for column, arm in said.items():
        if not arm and not all(map(values.is_missing, table.cells[column].unique())):
            says = f"{table.name}: nothing says which arm the column {quoted(column)} belongs to."
            likely = CONTEXT if table.of_kind("parent", "parent_id") else NO_CONTEXT
            answers = [
                Answer(_SAW[arm], 1 if arm == likely else 0.9, settings={"arm": arm})
                for arm in ARMS
            ]
            return Question(Doubt("arm", says, table.name, (column,)), answers)
    return None
