"""Whether two groups of people differ in an attribute."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cctk.stats.estimate import Estimate
from cctk.stats.proportion import wilson

SHUFFLES = 9_999
SEED = 0


def share_difference(counts: tuple[int, int], sizes: tuple[int, int]) -> Estimate:
    """The second share less the first, with Newcombe's (1998) interval from Wilson's.

    >>> share_difference((48, 56), (80, 70)).text(4)
    '0.2000 [0.0524, 0.3339]'
    """
    if not all(sizes):
        return Estimate.undefined("one group has no answer", sum(sizes))
    (a, a_low, a_high), (b, b_low, b_high) = (
        (share.value or 0, share.low or 0, share.high or 0) for share in map(wilson, counts, sizes)
    )
    below, above = math.hypot(b - b_low, a_high - a), math.hypot(b_high - b, a - a_low)
    return Estimate(b - a, b - a - below, b - a + above, sum(sizes))


def mean_difference(first: ArrayLike, second: ArrayLike) -> tuple[Estimate, float | None]:
    """The second mean less the first, with Welch's interval and p."""
    from scipy import stats

    groups = np.asarray(first, float), np.asarray(second, float)
    sizes = np.array([len(group) for group in groups])
    n = int(sizes.sum())
    if sizes.min() < 2:
        return Estimate.undefined("a group has under two numbers", n), None
    difference = float(groups[1].mean() - groups[0].mean())
    if not any(np.ptp(group) for group in groups):
        return Estimate(difference, n=n, reason="neither group varies"), None
    parts = np.array([group.var(ddof=1) for group in groups]) / sizes
    error, freedom = math.sqrt(parts.sum()), parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    half = float(stats.t.isf(0.025, freedom)) * error
    p = 2 * float(stats.t.sf(abs(difference) / error, freedom))
    return Estimate(difference, difference - half, difference + half, n), p


def categories_p(first: ArrayLike, second: ArrayLike) -> float:
    """From each group's count in each category, the p of Fisher's exact test.

    With over two categories it is estimated from seeded shuffles of the people between the groups.
    Unlike χ²'s, it holds when counts are small.
    """
    from scipy import special, stats

    own = np.asarray(first)
    totals = own + np.asarray(second)
    if len(totals) == 2:
        return float(stats.fisher_exact([own, totals - own]).pvalue)
    random = np.random.default_rng(SEED)
    shuffled = random.multivariate_hypergeometric(totals, own.sum(), SHUFFLES)
    tables = np.vstack([own, shuffled])
    rarity = (special.gammaln(tables + 1) + special.gammaln(totals - tables + 1)).sum(axis=1)
    return float(np.mean(rarity >= rarity[0] - 1e-7))
