"""What speaks against taking some columns for annotators."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from cctk.formats import values
from cctk.formats.faults import CellError, listed
from cctk.formats.readings import words

_FEWEST_ROWS = 3
_Z_ONE_PERCENT = 2.33
_KAPPA_ABOVE_CHANCE = 0.25


def against_annotators(cells: pd.DataFrame) -> str | None:
    """Why these columns, of one row a comment, may not each be a person. None if nothing does."""
    if name_different_things(cells.columns):
        return "their headers name different things"
    if models := list(filter(words.names_model, cells.columns)):
        return f"{listed(models)} may be a model's output"
    if len(cells) >= _FEWEST_ROWS and has_fixed_sum(counts(cells)):
        return "they add up to the same number in every row, as counts of votes do"
    if summary := majority(cells):
        return f'"{summary}" is always what most of the others say'
    if strangers := at_chance(cells):
        verb = "agrees" if len(strangers) == 1 else "agree"
        return f"{listed(strangers)} {verb} with the others no better than chance"
    return None


def name_different_things(headers: Iterable[str]) -> bool:
    """True of `toxic` and `insult`, and false of `toxic_ann` and `toxic_bo`."""
    return len({frozenset(words.kinds_of_abuse(header)) for header in headers}) > 1


def counts(cells: pd.DataFrame) -> np.ndarray:
    """The cells as numbers of votes: 0 where empty, and NaN where they are something else."""

    def count(cell: str) -> float:
        try:
            return values.count(cell) or 0
        except CellError:
            return np.nan

    positions, distinct = pd.factorize(cells.to_numpy().ravel())
    return np.array([count(cell) for cell in distinct], float)[positions].reshape(cells.shape)


def has_fixed_sum(votes: np.ndarray) -> bool:
    sums = votes.sum(axis=1)
    sums = sums[sums != 0]
    varies = (votes != votes[0]).any()
    return bool(varies and len(sums) > 0.8 * len(votes) and (sums == sums[0]).all())


def majority(cells: pd.DataFrame) -> str | None:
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


def at_chance(cells: pd.DataFrame) -> list[str]:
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


def agreeing(cells: pd.DataFrame) -> list[str]:
    """The columns that are left when those at chance are taken out, the worst first."""
    columns = list(cells.columns)
    while len(columns) > 1 and (weak := at_chance(cells[columns])):
        worst = set(weak[: len(weak) // 8 + 1])
        columns = [column for column in columns if column not in worst]
    return columns if len(columns) > 1 else []


def kappa_within(cells: pd.Series, groups: np.ndarray) -> float:
    """How much more often than chance the rows of one group hold the same value, up to 1."""
    rows = pd.DataFrame({"group": groups, "cell": cells.array})[cells.array != ""]
    sizes, same = rows["group"].value_counts(), rows.value_counts()
    pairs = (sizes * (sizes - 1)).sum()
    expected = (rows["cell"].value_counts(normalize=True) ** 2).sum()
    if not pairs or expected >= 1:
        return 0
    return float(((same * (same - 1)).sum() / pairs - expected) / (1 - expected))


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
