"""One row a rating: a comment has several rows, and a column may say who gave each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cctk.formats.faults import quoted
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table


def fits(table: Table) -> bool:
    return bool(table.of_kind("annotator") or table.sheet.questions or table.repeats_comments)


def offers(table: Table, view: View) -> Iterator[Answer]:
    if not fits(table):
        return
    if questions := table.sheet.questions:
        for column in (view.column(table, name) for name in questions):
            if column.tally:
                yield _answer(column, 0.02 + column.as_ratings, {}, "")
        return
    people = table.column("annotator")
    if view.number_of_raters(table) and not table.repeats_comments:
        return
    if people and view.column(table, people).items and any(c.items for c in view.free(table)):
        return  # The cells list several people and their ratings.
    columns = [*view.free(table), *(view.column(table, name) for name in table.of_kind("label"))]
    coded = view.coded(table)
    for column in columns:
        if not column.as_answers:
            continue
        roles, says = who_and_what(table, view, [column.name])
        weight = column.as_ratings * _behaves_as_rating(table, column, roles)
        is_sure = coded == [column.name] and bool(table.of_kind("annotator")) and weight >= 0.2
        yield _answer(column, weight, {} if is_sure else roles, says, is_sure)


def who_and_what(table: Table, view: View, ratings: list[str]) -> tuple[dict[str, str], str]:
    """The roles of the columns that seem to name the annotator and the comment, and a sentence."""
    free = [column for column in view.free(table) if column.name not in ratings]
    roles, says = {}, ""
    if not table.of_kind("comment_id") and (ids := _comment_ids(table, free)):
        roles[ids] = "comment_id"
    free = [column for column in free if column.name not in roles]
    if not table.of_kind("annotator") and (who := annotators(table, free)):
        roles[who] = "annotator"
        says = f" {quoted(who)} says who gave it."
    return roles, says


def annotators(table: Table, columns: list[Column]) -> str | None:
    """The likeliest column whose values recur, but hardly ever within one comment."""
    cells, comments = table.sample
    found = {}
    for column in columns:
        pairs = pd.DataFrame({"comment": comments, "name": cells[column.name].array})
        pairs = pairs[pairs["name"] != ""]
        is_hinted = words.names_person(column.name) or words.names_id(column.name)
        recurs = 1 < pairs["name"].nunique() < len(pairs)
        is_apart = len(pairs) > 0.9 * len(cells) and pairs.duplicated().mean() < 0.1
        if recurs and is_apart and (is_hinted or not column.is_named_otherwise):
            found[column.name] = (
                -round(pairs.duplicated().mean(), 1),
                words.names_person(column.name) and not words.names_measure(column.name),
                is_hinted,
                not column.numbers,
            )
    return max(found, key=found.__getitem__, default=None)


def _comment_ids(table: Table, columns: list[Column]) -> str | None:
    """A column of ids that recur, each with one text only."""
    cells, comments = table.sample
    for column in columns:
        if words.names_id(column.name) and not words.names_person(column.name):
            pairs = pd.DataFrame({"comment": comments, "id": cells[column.name].array})
            distinct = pairs.drop_duplicates()
            is_each_comments = len(distinct) < min(1.2 * len(set(comments)), len(pairs))
            if distinct["id"].is_unique and is_each_comments and table.cells[column.name].all():
                return column.name
    return None


def _behaves_as_rating(table: Table, column: Column, roles: dict[str, str]) -> float:
    """High if a comment's rows agree, but not always; low if each person never varies."""
    cells, comments = table.sample
    kappa = _kappa_within(cells[column.name], comments)
    people = table.of_kind("annotator") or [c for c in roles if roles[c] == "annotator"]
    for who in people[:1]:
        if _kappa_within(cells[column.name], pd.factorize(cells[who])[0]) > 0.99:
            return 0.1 if len(cells) < 100 else 0.01
    if kappa > 0.999:
        return 0.8
    return 1 + 4 * min(max(kappa, 0), 0.5)


def _answer(
    column: Column, weight: float, roles: dict[str, str], more: str, is_sure: bool = False
) -> Answer:
    says = f"Each row is a rating, in {quoted(column.name)}.{more}"
    return Answer(says, weight, roles | {column.name: "code"}, is_sure=is_sure)


def _kappa_within(cells: pd.Series, groups: np.ndarray) -> float:
    """How much more often than chance the rows of one group hold the same value, up to 1."""
    rows = pd.DataFrame({"group": groups, "cell": cells.array})[cells.array != ""]
    sizes, same = rows["group"].value_counts(), rows.value_counts()
    pairs = (sizes * (sizes - 1)).sum()
    expected = (rows["cell"].value_counts(normalize=True) ** 2).sum()
    if not pairs or expected >= 1:
        return 0
    return float(((same * (same - 1)).sum() / pairs - expected) / (1 - expected))
