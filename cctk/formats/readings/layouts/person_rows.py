"""One row a person."""

from collections.abc import Iterator

from cctk.formats.faults import listed, quoted
from cctk.formats.ratings import turning
from cctk.formats.readings import words
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View, is_personal_id
from cctk.formats.table import Table


def forms(table: Table, view: View) -> Iterator[Answer]:
    """A row a person and a column a comment, as forms and surveys export."""
    if view.options.no_header:
        return
    free = {column.name: column for column in view.free(table)}
    answered = [name for name in free if free[name].as_answers]
    likely = [name for name in answered if not free[name].is_named_otherwise]
    grids = turning.grids(likely) or {"": likely}
    has_texts = any(
        (view.column(table, name).holds_texts and (table.cells[name] != "").mean() > 0.9)
        for name in [*free, *table.of_kind("text")]
    )
    for question, grid in grids.items():
        if len(grid) < 2:
            continue
        are_sentences = all(len(name.split()) > 2 for name in grid)
        are_known = view.known_ids(table).isin(grid).sum() == len(grid)
        weight = 6 if are_sentences or are_known else len(grid) / len(free) / 3
        if has_texts and not (question and are_sentences):
            weight /= 100
        if words.kinds_of_abuse(question):
            weight *= 2
        is_plain = list(turning.grids(table.free).values()) == [grid]
        roles = {} if is_plain else dict.fromkeys(grid, "code")
        says = f"Each row is a person, and {len(grid):,} columns are comments: {listed(grid, 2)}."
        if who := _names(table, [name for name in free if name not in grid]):
            roles[who] = "annotator"
            says += f" {quoted(who)} says who it is."
        yield Answer(says, weight, roles, settings={"people_in_rows": True})


def _names(table: Table, columns: list[str]) -> str | None:
    if table.of_kind("annotator"):
        return None
    for name in [*filter(words.names_person, columns), *table.of_kind("comment_id")]:
        if table.cells[name].all() and table.groups([name]).max() + 1 == len(table.cells):
            return name
    return None


def attributes(table: Table, view: View) -> Iterator[Answer]:
    """A row describes an annotator, beside the files or the study that they rated in."""
    if table.has_ratings or table.has_labels:
        return
    stored = view.files.stored_annotators
    known, pids = set(stored["annotator"]), set(stored["prolific_pid"]) - {""}
    for other in view.others(table):
        for name in [*other.of_kind("annotator"), *filter(words.names_person, other.free)]:
            known.update(view.column(other, name).tally)
    for who in table.of_kind("annotator") or [*table.of_kind("comment_id"), *table.free]:
        names = view.column(table, who).tally
        described = [name for name in table.free if name != who and not is_personal_id(name)]
        is_known = 2 * len((known | pids) & names.keys()) > min(len(names), len(known))
        if described and is_known and table.cells[who].is_unique:
            roles = {who: "annotator"} | {name: f"person:{name}" for name in described}
            says = f"{table.name} describes the annotators in {quoted(who)} by {listed(described)}."
            yield Answer(says, 8 if words.names_person(who) else 1, roles)
