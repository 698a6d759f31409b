"""A column a class, which counts its votes. One-hot columns are counts of one."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cctk.formats.faults import listed
from cctk.formats.readings import doubts, words
from cctk.formats.readings.layouts import rating_rows
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

_ROWS = 300
_MOST_CLASSES = 11
_MOST_TO_COMBINE = 12
_MOST_COLUMNS = 100
_NUMBERED = re.compile(r"(.*?)((?<![^\W_])-\d+|\d+)")


def offers(table: Table, view: View) -> Iterator[Answer]:
    names = [column.name for column in view.free(table) if column.holds_counts][:_MOST_COLUMNS]
    if len(names) < 2:
        return
    cells = table.sample[0][names].head(_ROWS)
    votes = np.nan_to_num(doubts.counts(cells))
    weights = dict.fromkeys(_adding_up(names, votes), 8 if len(cells) >= 8 else 0.6)
    for group, weight in _named_as_classes(names):
        weights[group] = 16 if group in weights else weight
    for group, weight in weights.items():
        is_one_hot = votes[:, [names.index(name) for name in group]].sum(axis=1).max() <= 1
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
