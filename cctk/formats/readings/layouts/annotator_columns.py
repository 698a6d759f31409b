"""One row a comment, and one column an annotator."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from cctk.formats.faults import listed
from cctk.formats.readings import doubts, words
from cctk.formats.readings.column_profiles import CATEGORY, Column
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

_MOST_STEMS = 12
_ENOUGH_ROWS = 15
"""In fewer rows, a real annotator may by luck look like noise or like the majority."""


def offers(table: Table, view: View) -> Iterator[Answer]:
    if table.of_kind("annotator") and not _lists_people(table, view):
        return
    free = {column.name: column for column in view.free(table)}
    likely = [name for name in free if free[name].as_ratings >= CATEGORY]
    coded, cells = view.coded(table), table.sample[0]
    numeric = [name for name in likely if any(isinstance(k, float) for k in free[name].keys)]
    groups = _groups(cells, [coded, numeric, [name for name in likely if name not in numeric]])
    objections = {group: doubts.against_annotators(cells[list(group)]) for group in groups}
    sound = [set(group) for group in groups if not objections[group]]
    for names, objection in objections.items():
        weight = 4 * groups[names] * max(sum(free[n].as_ratings for n in names) / len(names), 0.3)
        if objection:
            weight *= _despite(cells[list(names)])
        elif any(set(names) < other for other in sound):
            weight /= 5
        if table.repeats_comments and len(cells) > 4:
            weight /= 10
        roles = dict.fromkeys(names, "code") | dict.fromkeys(table.of_kind("annotator"), "ignore")
        says = f"Each of {listed(names)} is an annotator."
        if left_out := _left_out(names, coded, list(groups)):
            says += f" Not taken for one: {listed(left_out)}."
        if people := who_filled(names, list(free.values())):
            slots = f"{listed(names)} hold ratings, and {listed(people)} say who gave each."
            yield Answer(slots, 3 * weight, roles | dict.fromkeys(people, "annotator"))
            roles |= dict.fromkeys(people, "ignore")
            says += f" Each column counts as one person, whoever is named in {listed(people)}."
        is_sure = list(names) == coded and not table.of_kind("annotator")
        yield Answer(says, weight, roles, is_sure=is_sure, objection=objection)


def _groups(cells: pd.DataFrame, starts: list[list[str]]) -> dict[tuple[str, ...], float]:
    """Sets of columns that could be the annotators, each with a weight.

    They are the `starts` and their columns with like headers, and each of those without its
    models, its majority column, or its columns that agree only by chance.
    """
    stems = [stem for start in starts[1:] for stem in _by_stem(start)]
    natural = [group for group in [*starts, *stems] if len(group) > 1]
    summaries = {tuple(group): doubts.majority(cells[group]) for group in natural}
    found = dict.fromkeys(summaries, 1.0)
    for group, summary in summaries.items():
        if len(rest := tuple(name for name in group if not words.names_model(name))) > 1:
            found.setdefault(rest, 1)
        if summary and len(rest := tuple(name for name in group if name != summary)) > 1:
            found.setdefault(rest, 1 if words.names_summary(summary) else 0.5)
    for group in list(found):
        if len(rest := tuple(doubts.agreeing(cells[list(group)]))) > 1:
            splits_a_stem = any(set(rest) < set(stem) for stem in stems)
            evidence = min(len(cells) / _ENOUGH_ROWS, 1) ** 2
            found.setdefault(rest, min(evidence, 0.1) if splits_a_stem else evidence)
            if len(rest) > 2 and (summary := doubts.majority(cells[list(rest)])):
                found.setdefault(tuple(name for name in rest if name != summary), 0.5)
    return found


def _left_out(names: Sequence[str], coded: list[str], groups: list[tuple[str, ...]]) -> list[str]:
    """The other columns that hold codes, or that another reading takes along with these."""
    larger = [name for group in groups if set(names) < set(group) for name in group]
    return [name for name in dict.fromkeys([*coded, *larger]) if name not in names]


def _despite(cells: pd.DataFrame) -> float:
    """How likely the columns are to be people in spite of an objection."""
    if doubts.name_different_things(cells.columns):
        return 0.03
    if any(map(words.names_model, cells.columns)):
        return 0.3
    if summary := doubts.majority(cells):
        if words.names_summary(summary):
            return 0.1
        return 0.8 if len(cells) < 4 * _ENOUGH_ROWS else 0.3
    return 0.6 if len(cells) < _ENOUGH_ROWS else 0.3


def who_filled(slots: Sequence[str], columns: list[Column]) -> list[str]:
    """Columns such as `annotator_1` that are numbered as the columns of ratings are."""
    numbers = [re.findall(r"\d+", name) for name in slots]
    headers = [c.name for c in columns if c.tally and not (c.holds_texts or c.is_named_otherwise)]
    people = [name for name in headers if name not in slots and words.names_person(name)]
    if any(map(words.names_person, slots)):  # Beside `rater_1`, `rater_1_note` is no name.
        people = list(filter(words.names_id, people))
    people = [name for name in people if re.findall(r"\d+", name) in numbers]
    is_paired = all(numbers) and [re.findall(r"\d+", name) for name in people] == numbers
    return people if is_paired else []


def _lists_people(table: Table, view: View) -> bool:
    return view.column(table, table.of_kind("annotator")[0]).items is not None


def _by_stem(names: list[str]) -> list[list[str]]:
    """Headers that differ only in a number, or in their first or last word."""
    stems: dict[str, list[str]] = {}
    for name in names:
        parts = words.tokens(name)
        found = [re.sub(r"(?s)\d.*", "#", name), re.sub(r"\d+", "#", name)]
        if len(parts) > 1:
            found += [f"{parts[:-1]}#", f"#{parts[1:]}"]
        for stem in dict.fromkeys(found):
            stems.setdefault(stem, []).append(name)
    return sorted(stems.values(), key=len, reverse=True)[:_MOST_STEMS]
