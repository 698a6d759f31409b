"""A column holds the comments' texts or their ids, though its header does not say so."""

import math
from collections.abc import Iterator

from cctk.formats.faults import quoted
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.roles import IGNORE
from cctk.formats.table import Table


def texts(table: Table, view: View) -> Iterator[Answer]:
    """The comments are in a column whose header does not say so."""
    columns = [column for column in view.free(table) if column.tally and not column.numbers]
    variety = max((len(column.tally) for column in columns), default=1)
    for column in columns:
        yield as_text(column, len(column.tally) / variety)


def as_text(column: Column, weight: float = 1) -> Answer:
    weight *= (0.005 + column.prose) * math.sqrt(min(column.mean_length, 100) / 25)
    if words.names_text(column.name):
        weight *= 2
    if words.names_parent(column.name):
        weight /= 8
    example = quoted(next(iter(column.tally)))
    says = f"{quoted(column.name)} holds the comments, the first being {example}."
    return Answer(says, weight, {column.name: "text"})


def ids_only(table: Table, view: View) -> Iterator[Answer]:
    """Rows name their comment by id. Its text is in another file or the study, or is withheld."""
    yield from joined(table, view, table.free)
    if view.has_texts:
        return
    free = view.free(table)
    texts = {column.name: IGNORE for column in free if column.holds_texts}
    own = table.column("comment_id")
    for column in [view.column(table, own)] if own else free:
        if column.name in texts or not column.tally or not table.cells[column.name].all():
            continue
        weight = 0.3 * min(len(column.tally) / 20, 1) * (0.2 if column.as_answers else 1)
        if not all(any(map(str.isdigit, cell)) and cell[0].isalnum() for cell in column.tally):
            weight /= 100
        is_hinted = words.names_id(column.name) or words.names_text(column.name)
        if own or (is_hinted and len(words.tokens(column.name)) <= 3):
            weight = 0.6
        if words.names_person(column.name) and not own:
            weight /= 6
        says = f"{quoted(column.name)} holds the comments' ids, and their texts are withheld."
        yield Answer(says, weight / (10 if texts else 1), {column.name: "comment_id"} | texts)


def joined(table: Table, view: View, columns: list[str]) -> Iterator[Answer]:
    """Those of the columns whose values are ids of comments from elsewhere."""
    known = view.known_ids(table)
    for name in columns:
        ids = list(view.column(table, name).tally)
        found = int((known.get_indexer(ids) >= 0).sum())
        if 2 * found > len(ids):
            coverage = found / min(len(known), len(table.cells))
            hint = 2 if words.names_id(name) or words.names_text(name) else 1
            weight = (found / len(ids)) ** 4 * (1 + 4 * coverage) * hint
            says = f"{quoted(name)} holds the ids of comments whose texts are given elsewhere."
            roles = dict.fromkeys(table.of_kind("comment_id"), IGNORE) | {name: "comment_id"}
            yield Answer(says, weight / (4 if words.names_person(name) else 1), roles)
