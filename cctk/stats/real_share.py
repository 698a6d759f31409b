"""How much of the differences between comments' shifts is real, and not the noise of few ratings.

A score is a mean of m ratings with the sample variance s², so its noise is s²/m. What the noise of
both arms leaves of the variance of the shifts is real.
"""

import math
from collections.abc import Mapping

import numpy as np

from cctk.schemes.scheme import ARMS, Arm, Scheme
from cctk.stats.bootstrap import percentile_estimate, profiles, ratio, resampled_sums
from cctk.stats.categories import Categories
from cctk.stats.coefficients import variances
from cctk.stats.estimate import Estimate
from cctk.stats.labels import scores
from cctk.stats.rated import RatedArm


def real_share(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> Estimate:
    """On comments with two ratings or more in each arm. Chance can take it below 0."""
    paired = np.logical_and.reduce([arms[arm].sizes >= 2 for arm in ARMS])
    if (n := int(paired.sum())) < 2:
        return Estimate.undefined("it needs two comments with two ratings in each arm", n)
    distinct, place = profiles(np.hstack([arms[arm].counts[paired] for arm in ARMS]))
    plain, context = np.hsplit(distinct, 2)
    shift, categories = scores(context, scheme) - scores(plain, scheme), Categories.of(scheme)
    noise = sum(variances(counts, categories) / counts.sum(axis=1) for counts in (plain, context))
    terms = np.column_stack([shift, shift**2, noise])
    means, squares, noises = resampled_sums({"terms": terms}, np.bincount(place))["terms"].T / n
    spread = (squares - means**2).round(14) * n / (n - 1)
    return percentile_estimate(1 - ratio(noises, spread), n, "every comment has the same shift")


def ceiling(share: Estimate) -> Estimate:
    """The highest correlation with the observed shifts that any predictor can expect."""
    numbers = (share.value, share.low, share.high)
    value, low, high = (None if each is None else math.sqrt(max(each, 0)) for each in numbers)
    return Estimate(value, low, high, share.n, share.reason)
