"""The percentile bootstrap over comments, at a cost that does not grow with the study.

Each statistic here is a function of sums over comments, and comments with the same counts (one
profile) add the same terms. Drawing how often each profile recurs from a multinomial is therefore
the same as drawing comments. Profiles are sorted, so the order of comments changes nothing.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers

RESAMPLES = 2000
SEED = 0

_CELLS_AT_ONCE = 2_000_000
# Reached when fewer than three comments hold all the variation.
_MOST_UNDEFINED = 0.1

Terms = Mapping[str, NDArray[Any]]
"""Named arrays whose first axis runs over profiles."""
Sums = dict[str, Floats]
"""The same names, summed: the first row over the data, each other row over one resample."""


def profiles(rows: Integers) -> tuple[Integers, Integers]:
    """The distinct rows of counts, sorted, and the place of each given row among them."""
    place = np.zeros(len(rows), dtype=np.int64)
    for column in rows.T:  # Ranking a column at a time takes linear time, where sorting would not.
        key = place * (column.max(initial=0) + 1) + column
        place = (np.cumsum(np.bincount(key) > 0) - 1)[key]
    example = np.empty(place.max(initial=-1) + 1, dtype=np.int64)
    example[place] = np.arange(len(rows))
    return rows[example], place


def resampled_sums(terms: Terms, weights: Integers) -> Sums:
    """Sum the terms of profiles that occur `weights` times, in the data and in each resample."""
    sums = {name: np.zeros((1 + RESAMPLES, *term.shape[1:])) for name, term in terms.items()}
    if not (comments := int(weights.sum())):
        return sums

    def add(start: int, drawn: Integers) -> None:
        times = drawn.astype(np.float64)
        for name, term in terms.items():
            sums[name][start : start + len(drawn)] = np.tensordot(times, term, axes=1)

    add(0, weights[None])
    random, step = np.random.default_rng(SEED), max(1, _CELLS_AT_ONCE // len(weights))
    for done in range(0, RESAMPLES, step):
        add(1 + done, random.multinomial(comments, weights / comments, min(step, RESAMPLES - done)))
    return sums


def approximate_sums(terms: Floats, weights: Integers) -> Floats:
    """As `resampled_sums`, but drawn from the normal distribution that those sums tend to.

    `terms` has a row for each profile. The cost is that of one pass over them, and not of 2,000.
    """
    total = weights @ terms
    centred = terms - total / weights.sum()
    covariance = (centred.T * weights) @ centred
    random = np.random.default_rng(SEED)
    drawn = random.multivariate_normal(total, covariance, RESAMPLES, check_valid="ignore")
    return np.vstack([total, drawn])


def ratio(above: NDArray[Any], below: NDArray[Any]) -> Floats:
    """NaN where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(below > 0, above / below, np.nan)


def percentile_estimate(values: Floats, n: int, if_undefined: str) -> Estimate:
    """From a statistic's value on each row of `Sums`, NaN where it is undefined."""
    if np.isnan(values[0]):
        return Estimate.undefined(if_undefined, n)
    value, defined = float(values[0]), values[1:][~np.isnan(values[1:])]
    if n < 2:
        return Estimate(value, n=n, reason="only one comment")
    if len(defined) < (1 - _MOST_UNDEFINED) * RESAMPLES:
        return Estimate(value, n=n, reason="it rests on too few comments to resample")
    low, high = np.percentile(defined, [2.5, 97.5])
    return Estimate(value, float(low), float(high), n)
