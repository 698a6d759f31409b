"""A row an annotator, with their attributes, beside the files or the study that they rated in."""

from collections.abc import Iterator

from cctk.formats.faults import listed, quoted
from cctk.formats.readings import words
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table


def offers(table: Table, view: View) -> Iterator[Answer]:
    if table.has_ratings or table.has_labels:
        return
    known = set(view.files.stored_annotators["annotator"])
    for other in view.others(table):
        for name in [*other.of_kind("annotator"), *filter(words.names_person, other.free)]:
            known.update(view.column(other, name).tally)
    for who in table.of_kind("annotator") or [*table.of_kind("comment_id"), *table.free]:
        names = view.column(table, who).tally
        attributes = [name for name in table.free if name != who]
        is_known = 2 * len(known & names.keys()) > min(len(names), len(known))
        if attributes and is_known and table.cells[who].is_unique:
            roles = {who: "annotator"} | {name: f"person:{name}" for name in attributes}
            says = (
                f"{table.name} describes the annotators in {quoted(who)} by {listed(attributes)}."
            )
            yield Answer(says, 8 if words.names_person(who) else 1, roles)
