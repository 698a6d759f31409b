"""What two groups of annotators would do to a comment if context did nothing.

A comment's ratings from both arms are pooled and dealt again into groups of the original sizes.
Every possible deal is listed with its hypergeometric probability, so nothing is simulated.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from cctk.schemes.scheme import Scheme
from cctk.stats import labels
from cctk.stats.bootstrap import profiles
from cctk.stats.estimate import Estimate
from cctk.stats.labels import CodeCounts, Floats
from cctk.stats.rated import Integers

MOST_DEALS = 30_000_000

_DEALS_AT_ONCE = 200_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Chances:
    """For each comment, over all of its deals."""

    up: Floats
    down: Floats
    p_values: Floats
    """The chance of a shift at least as large as the observed one, in either direction."""


def chances(no_context: CodeCounts, context: CodeCounts, scheme: Scheme) -> Chances | None:
    """For comments rated in both arms. None where there are more than `MOST_DEALS` to list."""
    distinct, place = profiles(np.hstack([_merged(no_context, scheme), _merged(context, scheme)]))
    first, second = np.hsplit(distinct, 2)
    # The last count of a deal follows from the others, so the commonest code adds no ways.
    ways = np.sort(first + second + 1.0, axis=1)[:, :-1].prod(axis=1)
    if ways.sum() > MOST_DEALS:
        return None
    found, batches = np.zeros((3, len(distinct))), ways.cumsum() // _DEALS_AT_ONCE
    for batch in np.unique(batches):
        rows = batches == batch
        found[:, rows] = _over_deals(first[rows], second[rows], scheme)
    return Chances(*found[:, place])


def expected_count(chance: Floats) -> Estimate:
    """How many of these independent events to expect, with a range of ±1.96 standard deviations."""
    mean, reach = float(chance.sum()), 1.96 * float(np.sqrt(np.abs(chance @ (1 - chance))))
    return Estimate(mean, max(mean - reach, 0.0), min(mean + reach, len(chance)), len(chance))


def _merged(counts: CodeCounts, scheme: Scheme) -> CodeCounts:
    """Count a code with the one below it where no score or label can tell them apart."""
    merged, codes = counts.copy(), scheme.codes
    for column in range(len(codes) - 1, 0, -1):
        code, below = codes[column], codes[column - 1]
        if (code.normalised, code.meaning) == (below.normalised, below.meaning):
            merged[:, column - 1] += merged[:, column]
            merged[:, column] = 0
    return merged


def _over_deals(first: CodeCounts, second: CodeCounts, scheme: Scheme) -> Floats:
    pooled, size = first + second, first.sum(axis=1)
    owner, dealt = _deals(pooled, size)
    rest = pooled[owner] - dealt
    log_ways = _log_choose(pooled[owner], dealt).sum(axis=1)
    chance = np.exp(log_ways - _log_choose(pooled.sum(axis=1), size)[owner])
    change = labels.labels(rest, scheme) - labels.labels(dealt, scheme)
    shift = labels.scores(rest, scheme) - labels.scores(dealt, scheme)
    observed = labels.scores(second, scheme) - labels.scores(first, scheme)
    as_large = np.abs(shift) >= np.abs(observed)[owner] - _ROUNDING
    events = [np.bincount(owner, chance * event) for event in (change > 0, change < 0, as_large)]
    return np.array(events) / np.bincount(owner, chance)


def _deals(pooled: CodeCounts, size: Integers) -> tuple[Integers, CodeCounts]:
    """Every way to take `size` ratings from each pool: the pool's row, and the counts taken."""
    owner, taken = np.arange(len(pooled)), np.zeros((len(pooled), 0), dtype=np.int64)
    for column in range(pooled.shape[1]):
        needed = size[owner] - taken.sum(axis=1)
        least = np.maximum(needed - pooled[owner, column + 1 :].sum(axis=1), 0)
        choices = np.minimum(needed, pooled[owner, column]) - least + 1
        grown = np.repeat(np.arange(len(owner)), choices)
        step = np.arange(len(grown)) - (choices.cumsum() - choices)[grown]
        owner, taken = owner[grown], np.column_stack([taken[grown], least[grown] + step])
    return owner, taken


def _log_choose(n: Integers, k: Integers) -> Floats:
    log_factorial = scipy.special.gammaln(np.arange(n.max() + 1) + 1)
    return log_factorial[n] - log_factorial[k] - log_factorial[n - k]
