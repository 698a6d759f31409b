"""Agreement compared across the arms. Resampling is paired: a comment brings both arms' ratings."""

import numpy as np

from cctk.stats.alpha import NO_VARIATION, Distance, alpha, coincidences, squared_distances
from cctk.stats.bootstrap import Sums, percentile_estimate, profiles, ratio, resampled_sums
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers

NOT_IN_BOTH = "no comment has ratings in both arms"

_XRR_DISTANCES: tuple[Distance, ...] = ("nominal", "interval")


def cross_replication(first: Integers, second: Integers, values: Floats) -> dict[str, Estimate]:
    """xRR = 1 − do/de over pairs of one rating from each arm, given counts by category.

    K. Wong, P. Paritosh and L. Aroyo, Cross-replication Reliability, ACL 2021.
    """
    both = first.any(axis=1) & second.any(axis=1)
    first, second, weights = _paired_profiles(first[both], second[both])
    sizes = first.sum(axis=1), second.sum(axis=1)
    worth = (sizes[0] + sizes[1]) / (sizes[0] * sizes[1])
    pairs = first[:, :, None] * second[:, None, :] * worth[:, None, None]
    sums = resampled_sums({"pairs": pairs, "first": first, "second": second}, weights)
    n = int(both.sum())
    return {
        f"xrr_{distance}": percentile_estimate(
            _xrr(sums, values, distance), n, NO_VARIATION if n else NOT_IN_BOTH
        )
        for distance in _XRR_DISTANCES
    }


def alpha_differences(
    first: Integers, second: Integers, values: Floats, distances: tuple[Distance, ...]
) -> dict[str, Estimate]:
    """The second arm's α minus the first's, each on all of its own comments."""
    either = (first.sum(axis=1) >= 2) | (second.sum(axis=1) >= 2)
    first, second, weights = _paired_profiles(first[either], second[either])
    sums = resampled_sums({"first": coincidences(first), "second": coincidences(second)}, weights)
    return {
        f"alpha_{distance}_difference": percentile_estimate(
            alpha(sums["second"], values, distance) - alpha(sums["first"], values, distance),
            int(either.sum()),
            "it needs an α from each arm",
        )
        for distance in distances
    }


def _paired_profiles(first: Integers, second: Integers) -> tuple[Integers, Integers, Integers]:
    distinct, place = profiles(np.hstack([first, second]))
    first, second = np.hsplit(distinct, 2)
    return first, second, np.bincount(place)


def _xrr(sums: Sums, values: Floats, distance: Distance) -> Floats:
    first, second = sums["first"], sums["second"]
    apart = squared_distances(values, first + second, distance)
    ratings = first.sum(1), second.sum(1)
    observed = ratio((sums["pairs"] * apart).sum(axis=(1, 2)), ratings[0] + ratings[1])
    expected = ratio((first @ apart * second).sum(axis=1), ratings[0] * ratings[1])
    return 1 - ratio(observed, expected)
