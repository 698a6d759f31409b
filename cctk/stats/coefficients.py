"""How far the ratings of one set of comments agree.

Fleiss' κ, AC1 and Brennan–Prediger follow K. L. Gwet's forms for uneven numbers of ratings
(Handbook of Inter-Rater Reliability). They differ only in the agreement they expect by chance.
"""

from dataclasses import dataclass
from typing import Any, Final

import krippendorff
import numpy as np

from cctk.stats.alpha import DISTANCES, NO_OVERLAP, NO_VARIATION, alpha, coincidences
from cctk.stats.bootstrap import Sums, Terms, percentile_estimate, profiles, ratio, resampled_sums
from cctk.stats.categories import Categories
from cctk.stats.estimate import Estimate
from cctk.stats.labels import CodeCounts, Floats
from cctk.stats.rated import Integers

COEFFICIENT_NAMES: Final = {
    "pairwise": "Pairwise agreement",
    "variance": "Variance",
    "alpha_nominal": "α nominal",
    "alpha_ordinal": "α ordinal",
    "alpha_interval": "α interval",
    "fleiss_kappa": "Fleiss' κ",
    "gwet_ac1": "Gwet's AC1",
    "brennan_prediger": "Brennan–Prediger",
}


@dataclass(frozen=True)
class Agreement:
    n: int
    """The comments with two ratings or more."""
    coefficients: dict[str, Estimate]
    """By the keys of `COEFFICIENT_NAMES`."""
    specific: dict[str, Estimate]
    """For each category: given one rating in it, the share of the comment's others in it too."""
    coincidences: Floats

    def to_json(self) -> dict[str, Any]:
        specific = {name: estimate.to_json() for name, estimate in self.specific.items()}
        coefficients = {key: estimate.to_json() for key, estimate in self.coefficients.items()}
        return coefficients | {"specific": specific}


def agreement(counts: CodeCounts, categories: Categories, if_empty: str = NO_OVERLAP) -> Agreement:
    """Every coefficient, on the comments that have two ratings or more."""
    sizes = counts.sum(axis=1)
    distinct, place = profiles(counts[sizes >= 2])
    n, folded = len(place), categories.fold(distinct)
    sums = resampled_sums(_terms(distinct, categories), np.bincount(place))
    values = _coefficients(sums, n, categories.fold(counts[sizes == 1]).sum(axis=0))
    for distance in DISTANCES:
        resampled = alpha(sums["coincidences"], categories.values, distance)
        values[f"alpha_{distance}"] = resampled
        if not np.isnan(resampled[0]):  # The value that is reported is the reference package's.
            resampled[0] = krippendorff.alpha(
                value_counts=folded[place],
                value_domain=categories.values,
                level_of_measurement=distance,
            )
    reason = NO_VARIATION if n else if_empty
    specific, used = ratio(sums["agreeing"], sums["involving"]).T, (folded[place] > 0).sum(axis=0)
    return Agreement(
        n,
        {key: percentile_estimate(values[key], n, reason) for key in COEFFICIENT_NAMES},
        {
            name: percentile_estimate(shares, int(comments), "nobody gave it" if n else if_empty)
            for name, shares, comments in zip(categories.names, specific, used, strict=True)
        },
        sums["coincidences"][0],
    )


def pairwise(folded: Integers) -> Floats:
    """The share of each comment's pairs of ratings that are equal. NaN where it has no pair."""
    sizes = folded.sum(axis=1)
    return ratio((folded * (folded - 1)).sum(axis=1), sizes * (sizes - 1))


def variances(counts: CodeCounts, categories: Categories) -> Floats:
    """The sample variance of each comment's normalised ratings. NaN where it has no pair."""
    sizes = counts.sum(axis=1)
    apart = (categories.normalised[:, None] - categories.normalised) ** 2
    return ratio((counts @ apart * counts).sum(axis=1), 2 * sizes * (sizes - 1))


def beyond_chance(pairwise: Floats, shares: Floats) -> dict[str, Floats]:
    """Pairwise agreement corrected for chance, given each category's share on the last axis."""
    width = shares.shape[-1]
    same = (shares**2).sum(axis=-1)
    chances = {
        "fleiss_kappa": same,
        "gwet_ac1": ratio(1 - same, np.array(width - 1)),
        "brennan_prediger": np.array(1 / width),
    }
    return {key: ratio(pairwise - chance, 1 - chance) for key, chance in chances.items()}


def _terms(counts: CodeCounts, categories: Categories) -> Terms:
    folded, sizes = categories.fold(counts), counts.sum(axis=1, keepdims=True)
    return {
        "pairwise": pairwise(folded),
        "variance": variances(counts, categories),
        "coincidences": coincidences(folded),
        "shares": folded / sizes,
        "agreeing": folded * (folded - 1),
        "involving": folded * (sizes - 1),
    }


def _coefficients(sums: Sums, n: int, lone_ratings: Integers) -> dict[str, Floats]:
    """A comment with one rating has no pair, but it does tell how common its category is."""
    means = {key: ratio(sums[key], np.array(n)) for key in ("pairwise", "variance")}
    shares = ratio(sums["shares"] + lone_ratings, n + lone_ratings.sum())
    return means | beyond_chance(means["pairwise"], shares)
