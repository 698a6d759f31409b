"""Interval α with one annotator's ratings left out, for each of many annotators.

Interval α depends on a few sums over comments. Leaving a rating out moves its comment from one
profile of counts to another, so a person's α costs only as much as their own ratings.
"""

import numpy as np

from cctk.stats.alpha import NO_OVERLAP, NO_VARIATION
from cctk.stats.bootstrap import (
    approximate_sums,
    percentile_estimate,
    profiles,
    ratio,
    resampled_sums,
)
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers

MOST_PROFILES_RESAMPLED = 60
"""Three categories and up to nine ratings a comment make fewer. Past it, sums are approximated."""


class AlphaWithout:
    """Takes the comments' counts by category, and each rating's comment and category."""

    def __init__(
        self, folded: Integers, rows: Integers, category: Integers, values: Floats
    ) -> None:
        less_one = folded[rows] - np.eye(len(values), dtype=np.int64)[category]
        distinct, place = profiles(np.vstack([folded, less_one]))
        self._before, self._after = place[rows], place[len(folded) :]
        self._pairable = distinct.sum(axis=1) >= 2
        self._weights = self._tally(place[: len(folded)])
        self._terms = _terms(distinct, values) * self._pairable[:, None]
        self._sums, self._comments = self._weights @ self._terms, int(self._weights.sum())

    def value(self, ratings: Integers, why_no_interval: str) -> Estimate:
        """Without these ratings, no two of which are of one comment."""
        before, after = self._before[ratings], self._after[ratings]
        n = self._comments + int(self._pairable[after].sum() - self._pairable[before].sum())
        value = float(_alpha(self._sums + (self._terms[after] - self._terms[before]).sum(axis=0)))
        if np.isnan(value):
            return Estimate.undefined(NO_VARIATION if n else NO_OVERLAP, n)
        return Estimate(value, n=n, reason=why_no_interval)

    def estimate(self, ratings: Integers) -> Estimate:
        """The same, with a bootstrap interval."""
        moved = self._tally(self._after[ratings]) - self._tally(self._before[ratings])
        weights = self._weights + moved
        terms, weights = self._terms[weights > 0], weights[weights > 0]
        if len(weights) > MOST_PROFILES_RESAMPLED:
            sums = approximate_sums(terms, weights)
        else:
            sums = resampled_sums({"terms": terms}, weights)["terms"]
        n = int(weights.sum())
        return percentile_estimate(_alpha(sums), n, NO_VARIATION if n else NO_OVERLAP)

    def _tally(self, places: Integers) -> Integers:
        return np.bincount(places, minlength=len(self._pairable)) * self._pairable


def _terms(counts: Integers, values: Floats) -> Floats:
    """For each profile: its number of ratings, their sum, their sum of squares, and its Do."""
    size, total, squares = counts.sum(axis=1), counts @ values, counts @ values**2
    return np.column_stack([size, total, squares, _disagreement(size, total, squares)])


def _alpha(sums: Floats) -> Floats:
    size, total, squares, observed = sums.T
    return 1 - ratio(observed, _disagreement(size, total, squares))


def _disagreement(size: Floats, total: Floats, squares: Floats) -> Floats:
    """The squared differences of all ordered pairs of some ratings, over their number less one."""
    return 2 * (size * squares - total**2) / np.maximum(size - 1, 1)
