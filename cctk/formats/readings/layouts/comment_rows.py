"""One row a comment. Where each column is a person, see `annotator_columns`."""

from collections.abc import Iterator

from cctk.formats import values
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import words
from cctk.formats.readings.layouts import rating_rows
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT


def arm_columns(table: Table, view: View) -> Iterator[Answer]:
    """Columns of ratings whose headers name their arms."""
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


def one_verdict(table: Table, view: View) -> Iterator[Answer]:
    """One thing is said of each comment: a label, or one person's rating."""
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


def listed_ratings(table: Table, view: View) -> Iterator[Answer]:
    """Its ratings are listed in a cell, and perhaps their annotators in another."""
    lists = {column.name: column.items for column in view.free(table) if column.items}
    for name, items in lists.items():
        if not items.as_answers:
            continue
        roles, says = {name: "code"}, f"{quoted(name)} lists each comment's ratings."
        named = table.of_kind("annotator")
        others = named or [other for other in lists if other != name and words.names_person(other)]
        who = next((other for other in others if _are_parallel(table, name, other)), None)
        if who:
            roles[who] = "annotator"
            says += f" {quoted(who)} lists who gave them."
        else:
            roles |= dict.fromkeys(named, "ignore")
        yield Answer(says, items.as_ratings * (8 if who else 3), roles)


def _are_parallel(table: Table, first: str, second: str) -> bool:
    rows = table.sample[0][[first, second]].head(200).to_numpy()
    return sum(len(values.split(a)) == len(values.split(b)) for a, b in rows) > 0.9 * len(rows)
