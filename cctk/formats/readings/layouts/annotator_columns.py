"""One row a comment, and one column an annotator; and what speaks against reading it so."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from cctk.formats import values
from cctk.formats.faults import listed
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import CATEGORY, Column
from cctk.formats.readings.layouts.vote_counts import as_votes
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

_MOST_STEMS = 12
_ENOUGH_ROWS = 15
"""In fewer rows, a real annotator may by luck look like noise or like the majority."""
_FEWEST_ROWS = 3
_Z_ONE_PERCENT = 2.33
_KAPPA_ABOVE_CHANCE = 0.25


def offers(table: Table, view: View) -> Iterator[Answer]:
    if (named := table.of_kind("annotator")) and view.column(table, named[0]).items is None:
        return
    free = {column.name: column for column in view.free(table)}
    likely = [name for name in free if free[name].as_ratings >= CATEGORY]
    coded, cells = view.coded(table), table.sample[0]
    numeric = [name for name in likely if any(isinstance(k, float) for k in free[name].keys)]
    groups = _groups(cells, [coded, numeric, [name for name in likely if name not in numeric]])
    objections = {group: _against_annotators(cells[list(group)]) for group in groups}
    sound = [set(group) for group in groups if not objections[group]]
    for names, objection in objections.items():
        weight = 4 * groups[names] * max(sum(free[n].as_ratings for n in names) / len(names), 0.3)
        if objection:
            weight *= _despite(cells[list(names)])
        elif any(set(names) < other for other in sound):
            weight /= 5
        if table.repeats_comments and len(cells) > 4:
            weight /= 10
        roles = dict.fromkeys(names, "code") | dict.fromkeys(named, "ignore")
        says = f"Each of {listed(names)} is an annotator."
        if left_out := _left_out(names, coded, list(groups)):
            says += f" Not taken for one: {listed(left_out)}."
        if people := who_filled(names, list(free.values())):
            slots = f"{listed(names)} hold ratings, and {listed(people)} say who gave each."
            yield Answer(slots, 3 * weight, roles | dict.fromkeys(people, "annotator"))
            roles |= dict.fromkeys(people, "ignore")
            says += f" Each column counts as one person, whoever is named in {listed(people)}."
        is_sure = list(names) == coded and not named
        yield Answer(says, weight, roles, is_sure=is_sure, objection=objection)


def _groups(cells: pd.DataFrame, starts: list[list[str]]) -> dict[tuple[str, ...], float]:
    """Sets of columns that could be the annotators, each with a weight.

    They are the `starts` and their columns with like headers, and each of those without its
    models, its majority column, or its columns that agree only by chance.
    """
    stems = [stem for start in starts[1:] for stem in _by_stem(start)]
    natural = [group for group in [*starts, *stems] if len(group) > 1]
    summaries = {tuple(group): _majority(cells[group]) for group in natural}
    found = dict.fromkeys(summaries, 1.0)
    for group, summary in summaries.items():
        if len(rest := tuple(name for name in group if not words.names_model(name))) > 1:
            found.setdefault(rest, 1)
        if summary and len(rest := tuple(name for name in group if name != summary)) > 1:
            found.setdefault(rest, 1 if words.names_summary(summary) else 0.5)
    for group in list(found):
        if len(rest := tuple(_agreeing(cells[list(group)]))) > 1:
            splits_a_stem = any(set(rest) < set(stem) for stem in stems)
            evidence = min(len(cells) / _ENOUGH_ROWS, 1) ** 2
            found.setdefault(rest, min(evidence, 0.1) if splits_a_stem else evidence)
            if len(rest) > 2 and (summary := _majority(cells[list(rest)])):
                found.setdefault(tuple(name for name in rest if name != summary), 0.5)
    return found


def _left_out(names: Sequence[str], coded: list[str], groups: list[tuple[str, ...]]) -> list[str]:
    """The other columns that hold codes, or that another reading takes along with these."""
    larger = [name for group in groups if set(names) < set(group) for name in group]
    return [name for name in dict.fromkeys([*coded, *larger]) if name not in names]


def _despite(cells: pd.DataFrame) -> float:
    """How likely the columns are to be people in spite of an objection."""
    if _name_different_things(cells.columns):
        return 0.03
    if any(map(words.names_model, cells.columns)):
        return 0.3
    if summary := _majority(cells):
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


def _against_annotators(cells: pd.DataFrame) -> str | None:
    """Why these columns, of one row a comment, may not each be a person. None if nothing does."""
    if _name_different_things(cells.columns):
        return "their headers name different things"
    if models := list(filter(words.names_model, cells.columns)):
        return f"{listed(models)} may be a model's output"
    if len(cells) >= _FEWEST_ROWS and _has_fixed_sum(as_votes(cells)):
        return "they add up to the same number in every row, as counts of votes do"
    if summary := _majority(cells):
        return f'"{summary}" is always what most of the others say'
    if strangers := _at_chance(cells):
        verb = "agrees" if len(strangers) == 1 else "agree"
        return f"{listed(strangers)} {verb} with the others no better than chance"
    return None


def _name_different_things(headers: Iterable[str]) -> bool:
    """True of `toxic` and `insult`, and false of `toxic_ann` and `toxic_bo`."""
    return len({frozenset(words.kinds_of_abuse(header)) for header in headers}) > 1


def _has_fixed_sum(votes: np.ndarray) -> bool:
    sums = votes.sum(axis=1)
    sums = sums[sums != 0]
    varies = (votes != votes[0]).any()
    return bool(varies and len(sums) > 0.8 * len(votes) and (sums == sums[0]).all())


def _majority(cells: pd.DataFrame) -> str | None:
    """The column that sums up the others, if one does. Of several, the likeliest."""
    found = []
    for column, own, others in _each_against_others(cells):
        most, voters = others.max(axis=1, initial=0), others.sum(axis=1)
        is_decided = (2 * most > voters) & (voters > 1)
        follows = others[np.arange(len(own)), own] == most
        is_tested = (is_decided & (most < voters)).any() or words.names_summary(column)
        if is_decided.any() and is_tested and follows[is_decided].all():
            found.append(column)
    return max(reversed(found), key=words.names_summary, default=None)


def _at_chance(cells: pd.DataFrame) -> list[str]:
    """The columns that do not clearly agree with the others, the worst first."""
    kappas, needed = {}, {}
    for column, own, others in _each_against_others(cells):
        voters = others.sum(axis=1)
        if (rows := int((voters > 0).sum())) < _FEWEST_ROWS:
            continue
        observed = others[np.arange(len(own)), own].sum() / voters.sum()
        mine = np.bincount(own, voters, others.shape[1]) / voters.sum()
        expected = float(mine @ others.sum(axis=0) / voters.sum())
        if expected < 1:
            kappas[column] = (observed - expected) / (1 - expected)
            error = np.sqrt(expected / (1 - expected) / rows)
            needed[column] = min(_Z_ONE_PERCENT * error, _KAPPA_ABOVE_CHANCE)
    # Noise may pass that test by luck, so the bar rises towards a third of the best column's κ.
    floor = max(kappas.values(), default=0) / 3
    weak = [c for c in kappas if kappas[c] <= np.clip(floor, needed[c], 2 * needed[c])]
    return sorted(weak, key=kappas.__getitem__)


def _agreeing(cells: pd.DataFrame) -> list[str]:
    """The columns that are left when those at chance are taken out, the worst first."""
    columns = list(cells.columns)
    while len(columns) > 1 and (weak := _at_chance(cells[columns])):
        worst = set(weak[: len(weak) // 8 + 1])
        columns = [column for column in columns if column not in worst]
    return columns if len(columns) > 1 else []


def _each_against_others(cells: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A column, its answers as numbers from 0, and the others' tally in each row that it has."""
    positions, distinct = pd.factorize(cells.to_numpy().ravel())
    keys = [None if values.is_missing(cell) else values.key(cell) for cell in distinct]
    numbers, kinds = pd.factorize(np.array(keys, object))
    answers = numbers[positions].reshape(cells.shape)
    tallies = np.zeros((len(cells), len(kinds) + 1), int)  # The last is for missing answers, -1.
    np.add.at(tallies, (np.arange(len(cells))[:, None], answers), 1)
    for column, own in zip(cells.columns, answers.T, strict=True):
        others, own = tallies[own >= 0, :-1], own[own >= 0]
        others[np.arange(len(own)), own] -= 1
        yield column, own, others
