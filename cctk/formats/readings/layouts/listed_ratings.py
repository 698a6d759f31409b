"""One row a comment, with its ratings listed in a cell, and perhaps their annotators in another."""

from collections.abc import Iterator

from cctk.formats import values
from cctk.formats.faults import quoted
from cctk.formats.readings import words
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table


def offers(table: Table, view: View) -> Iterator[Answer]:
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
