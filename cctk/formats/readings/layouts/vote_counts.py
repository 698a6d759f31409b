"""Counted votes: for each class, or the number or share of all raters who said toxic."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cctk.formats import values
from cctk.formats.faults import CellError, Faults, listed, quoted
from cctk.formats.ratings import votes
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.layouts import rating_rows
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.sheet import Sheet
from cctk.formats.table import Table

_ROWS = 300
_MOST_CLASSES = 11
_MOST_TO_COMBINE = 12
_MOST_COLUMNS = 100
_NUMBERED = re.compile(r"(.*?)((?<![^\W_])-\d+|\d+)")
_MOST_TO_PAIR = 12
_COUNTING = {"n", "num", "number", "of", "count", "total"}
_COUNTED = ("rater", "annotat", "worker", "coder", "judg", "vote", "rating", "response")
_MOST_RATERS = 10_000


def by_class(table: Table, view: View) -> Iterator[Answer]:
    """A column a class, which counts its votes. One-hot columns are counts of one."""
    names = [column.name for column in view.free(table) if column.holds_counts][:_MOST_COLUMNS]
    if len(names) < 2:
        return
    cells = table.sample[0][names].head(_ROWS)
    counts = np.nan_to_num(as_votes(cells))
    weights = dict.fromkeys(_adding_up(names, counts), 8 if len(cells) >= 8 else 0.6)
    for group, weight in _named_as_classes(names):
        weights[group] = 16 if group in weights else weight
    for group, weight in weights.items():
        is_one_hot = counts[:, [names.index(name) for name in group]].sum(axis=1).max() <= 1
        total = view.number_of_raters(table)
        if not (is_one_hot or total) and table.of_kind("annotator"):
            continue
        roles = {name: f"count:{value}" for name, value in zip(group, _classes(group), strict=True)}
        says = f"{listed(group)} count the votes for each answer."
        if total:
            roles[total] = "ignore"
        elif is_one_hot:
            says = f"Each row is a rating, marked in one of {listed(group)}."
            if rating_rows.fits(table):
                more, who = rating_rows.who_and_what(table, view, list(group))
                roles, says = more | roles, says + who
        answer = Answer(says, weight * (1.5 if any(map(words.kinds_of_abuse, group)) else 1), roles)
        if sorted(_classes(group)) == ["0", "1"] and not view.scale:
            binary = {"scale": "binary"}
            yield replace(answer, says=f"{says} 1 is toxic and 0 is not.", settings=binary)
            answer = replace(answer, says=f"{says} They are this study's codes.", weight=weight / 5)
        yield answer


def _adding_up(names: list[str], votes: np.ndarray) -> Iterator[tuple[str, ...]]:
    """The largest sets of columns whose sum is the same in every row, or is another column."""
    size = len(names)
    if size <= _MOST_TO_COMBINE:
        sets = (np.arange(2**size)[:, None] >> np.arange(size)) & 1
    else:
        runs = [(a, b) for a in range(size) for b in range(a + 2, a + _MOST_CLASSES + 1)]
        sets = np.array([(a <= np.arange(size)) & (np.arange(size) < b) for a, b in runs], int)
    varies = (votes != votes[0]).any(axis=0)
    sets = sets[(sets @ varies > 1) & (sets @ (~varies & (votes[0] > 0)) == 0)]
    sums = sets @ votes.T
    most = sums.max(axis=1, keepdims=True)
    fits = ((sums == most) | (sums == 0)).all(axis=1)
    for total in range(size):
        fits |= (sums == votes[:, total]).all(axis=1) & (sets[:, total] == 0)
    fits &= (sums > 0).mean(axis=1) > 0.8  # Nearly every comment has votes.
    found = [set(np.flatnonzero(chosen)) for chosen in sets[fits][:200]]
    for chosen in found:
        if not any(chosen < other for other in found):
            yield tuple(names[at] for at in sorted(chosen))


def _named_as_classes(names: list[str]) -> Iterator[tuple[tuple[str, ...], float]]:
    severities = {name: words.severity(name) for name in names}
    classes = {name: severity for name, severity in severities.items() if severity is not None}
    if classes and min(classes.values()) < words.UNSURE < max(classes.values()):
        yield tuple(classes), 4
    stems: dict[str, list[str]] = {}
    for name in names:
        if numbered := _NUMBERED.fullmatch(name):
            stems.setdefault(numbered[1], []).append(name)
    for stem, group in stems.items():
        if 1 < len(group) <= _MOST_CLASSES and stem:
            yield tuple(group), 4 if words.names_count(stem) else 0.15


def _classes(group: tuple[str, ...]) -> list[str]:
    """The answer that each header names, without the words that all of them share."""
    numbered = [found for name in group if (found := _NUMBERED.fullmatch(name))]
    if len(numbered) == len(group) and len({found[1] for found in numbered}) == 1:
        return [found[2] for found in numbered]
    parts = [words.tokens(name) for name in group]
    shared = set.intersection(*map(set, parts))
    own = [" ".join(word for word in part if word not in shared) for part in parts]
    if all(own) and len(set(own)) == len(own):
        return own
    return [name.replace("=", " ") for name in group]


def as_count(table: Table, view: View) -> Iterator[Answer]:
    named = view.number_of_raters(table)
    if table.of_kind("annotator") and not named:
        return
    counts = [
        column
        for column in view.free(table)
        if column.holds_counts and column.numbers and not words.names_measure(column.name)
    ]
    totals = [named] if named else [c.name for c in counts if _names_total(c.name)]
    for total in totals[:_MOST_TO_PAIR]:
        for column in counts[:_MOST_TO_PAIR]:
            if column.name in totals or not _is_part_of(table, column.name, total):
                continue
            if not (weight := _count_hint(column.name)):
                continue
            says = (
                f"{quoted(column.name)} is how many raters said toxic, out of {quoted(total)}. "
                "The others said that it is not."
            )
            roles = {column.name: "count:toxic", total: "raters"}
            # A column of 0 and 1 is more likely a label.
            yield Answer(says, weight / (8 if column.is_binary else 1), roles)


def _names_total(header: str) -> bool:
    """As `n`, `n_raters` and `total votes` do, and `n_sentences` and `toxic_votes` do not."""
    said = words.tokens(header)
    return bool(said) and all(word in _COUNTING or word.startswith(_COUNTED) for word in said)


def _count_hint(header: str) -> float:
    severity = words.severity(header)
    if severity is None:
        return 0 if words.names_id(header) else 0.5
    return 2 * words.abuse_weight(header) if severity > words.UNSURE else 0


def _is_part_of(table: Table, part: str, total: str) -> bool:
    votes, raters = as_votes(table.sample[0][[part, total]].head(_ROWS)).T
    return bool((votes <= raters).mean() >= 0.95 and (raters > 1).mean() > 0.5)


def as_share(table: Table, view: View) -> Iterator[Answer]:
    named = view.number_of_raters(table)
    if table.of_kind("annotator") and not named:
        return
    free = view.free(table)
    shares = sorted((c.name for c in free if _holds_shares(c)), key=_share_hint, reverse=True)
    counts = [
        c.name for c in free if c.holds_counts and 1 < max(c.numbers, default=0) < _MOST_RATERS
    ]
    counts.sort(key=words.names_count, reverse=True)
    counts = [named] if named else counts
    for share in shares[:_MOST_TO_PAIR]:
        for raters in counts[:_MOST_TO_PAIR]:
            if _give_whole_votes(table, share, raters):
                weight = _share_hint(share) * (4 if words.names_count(raters) else 1)
                if set(words.tokens(share)) <= set(words.tokens(raters)):
                    weight *= 2
                if words.names_measure(raters) or words.names_id(raters):
                    weight /= 20
                says = (
                    f"{quoted(share)} is the share of raters who said toxic, and {quoted(raters)} "
                    "is how many they were."
                )
                yield Answer(says, weight, {share: "share", raters: "raters"})


def _holds_shares(column: Column) -> bool:
    if column.numbers:
        return column.numbers[0] >= 0 and column.numbers[-1] <= 1 and not column.holds_counts
    return bool(column.tally) and all(cell.endswith("%") for cell in column.tally)


def _share_hint(share: str) -> float:
    kinds = words.kinds_of_abuse(share)
    return 4 if kinds == {"toxi"} else 2 if kinds else 1.5


def _give_whole_votes(table: Table, share: str, raters: str) -> bool:
    cells, faults = table.sample[0][[share, raters]].head(300), Faults()
    roles = {share: "share", raters: "raters"}
    votes.read(Table(Sheet(table.name, cells, ""), roles, set(), None), faults)
    return faults.count <= len(cells) / 20


def as_votes(cells: pd.DataFrame) -> np.ndarray:
    """The cells as numbers of votes: 0 where empty, and NaN where they are something else."""

    def count(cell: str) -> float:
        try:
            return values.count(cell) or 0
        except CellError:
            return np.nan

    positions, distinct = pd.factorize(cells.to_numpy().ravel())
    return np.array([count(cell) for cell in distinct], float)[positions].reshape(cells.shape)
