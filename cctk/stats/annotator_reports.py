"""Each annotator of an arm, against the others who rated the same comments."""

from dataclasses import dataclass

import numpy as np
import scipy

from cctk.schemes.scheme import Scheme
from cctk.stats import dawid_skene
from cctk.stats.alpha_without import AlphaWithout
from cctk.stats.bootstrap import ratio
from cctk.stats.categories import Categories
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats, count_codes
from cctk.stats.proportion import wilson
from cctk.stats.rated import Integers, RatedArm

MOST_RESAMPLED = 100
"""How many of the most active annotators get an interval for α without them."""

_NO_SPREAD = 1e-12  # A spread below this is zero, but for floating-point error.


@dataclass(frozen=True)
class Habits:
    annotator: int
    ratings: int
    severity: Estimate
    """Their normalised rating minus the others' mean, averaged over shared comments."""
    agreement: Estimate
    """The share of the others who gave the same answer, averaged over shared comments."""
    alpha_without: Estimate
    """The arm's interval α with their ratings left out."""
    severity_p: float
    """The two-sided t test of a severity of 0. NaN with under two shared comments."""
    competence: Estimate
    """By Dawid–Skene: their rate of saying toxic on toxic comments, less that on the others."""
    codes: tuple[int, ...]
    """How often they gave each of the scheme's codes."""

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {
            "severity": self.severity,
            "agreement": self.agreement,
            "alpha_interval_without": self.alpha_without,
            "competence": self.competence,
        }


def annotator_habits(arm: RatedArm, categories: Categories, scheme: Scheme) -> list[Habits]:
    """The known annotators, most active first."""
    known = arm.annotators >= 0
    people, person, ratings = np.unique(
        arm.annotators[known], return_inverse=True, return_counts=True
    )
    rows, columns = arm.rows[known], arm.columns[known]
    own, category = categories.normalised[columns], categories.of_code[columns]
    folded, others = categories.fold(arm.counts), arm.sizes[rows] - 1
    others_mean = ratio((arm.counts @ categories.normalised)[rows] - own, others)
    severity = _means(own - others_mean, person, (-1, 1))
    p_values = _p_values(own - others_mean, person)
    agreement = _means(ratio(folded[rows, category] - 1, others), person, (0, 1))
    without = AlphaWithout(folded, rows, category, categories.values)
    competence = dawid_skene.competences(dawid_skene.fit(arm, scheme))
    codes = count_codes(person, np.take(scheme.raw_codes, columns), len(people), scheme).tolist()
    ratings_of = np.split(np.argsort(person), ratings.cumsum()[:-1])
    return [
        Habits(
            int(people[who]),
            int(ratings[who]),
            severity[who],
            agreement[who],
            without.estimate(ratings_of[who])
            if rank < MOST_RESAMPLED
            else without.value(ratings_of[who], f"not among the {MOST_RESAMPLED} most active"),
            float(p_values[who]),
            competence[people[who]],
            tuple(codes[who]),
        )
        for rank, who in enumerate(np.argsort(-ratings, kind="stable"))
    ]


def pair_agreement(
    arm: RatedArm, categories: Categories, people: list[int]
) -> list[list[Estimate]]:
    """For each two of these annotators, the share of their shared comments they agree on."""
    order, chosen = np.argsort(people), np.isin(arm.annotators, people)
    person = order[np.searchsorted(people, arm.annotators[chosen], sorter=order)]
    rows, width = arm.rows[chosen], len(categories.values)

    def in_common(cells: Integers) -> Integers:
        shape = (len(people), len(arm.counts) * width)
        marked = scipy.sparse.csr_array((np.ones(len(cells), np.int64), (person, cells)), shape)
        return (marked @ marked.T).toarray()

    same = in_common(rows * width + categories.of_code[arm.columns[chosen]])
    return [list(map(_share, *counts)) for counts in zip(same, in_common(rows), strict=True)]


def _moments(values: Floats, person: Integers) -> tuple[Floats, Floats, Integers]:
    """Each person's mean of the values that are not NaN, its standard error, and their number."""
    counted = ~np.isnan(values)
    values = np.where(counted, values, 0)
    sizes = np.bincount(person, counted).astype(np.int64)
    means = ratio(np.bincount(person, values), sizes)
    squares = np.bincount(person, np.where(counted, values - means[person], 0) ** 2)
    return means, np.sqrt(ratio(squares, sizes * (sizes - 1))), sizes


def _p_values(values: Floats, person: Integers) -> Floats:
    means, errors, sizes = _moments(values, person)
    return 2 * scipy.special.stdtr(sizes - 1, -np.abs(means) / np.maximum(errors, _NO_SPREAD))


def _means(values: Floats, person: Integers, bounds: tuple[int, int]) -> list[Estimate]:
    """Each person's mean, with a t interval."""
    means, errors, sizes = _moments(values, person)
    reaches = scipy.special.stdtrit(sizes - 1, 0.975) * errors

    def estimate(mean: float, reach: float, n: int) -> Estimate:
        if n == 0:
            return Estimate.undefined("nobody else rated their comments")
        if n == 1:
            return Estimate(mean, n=n, reason="only one comment")
        if reach < _NO_SPREAD:
            return Estimate(mean, n=n, reason="it is the same on every comment")
        return Estimate(mean, max(mean - reach, bounds[0]), min(mean + reach, bounds[1]), n)

    return list(map(estimate, means.tolist(), reaches.tolist(), sizes.tolist()))


def _share(same: int, shared: int) -> Estimate:
    return wilson(int(same), int(shared)) if shared else Estimate.undefined("they share no comment")
