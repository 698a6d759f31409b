"""Means, correlations and ROC AUC of values that each belong to one comment. NaN is left out."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from cctk.stats.bootstrap import approximate_sums, percentile_estimate, ratio, resampled_sums
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats

_MOST_RESAMPLED = 5_000
_LEAST_CORRELATED = 10
_NO_VARIANCE = 1e-14


def mean_of(
    values: Floats,
    unit: str = "comment",
    bounds: tuple[float, float] = (-1, 1),
    if_empty: str = "no comment has both",
) -> Estimate:
    """With Student's interval."""
    values = values[~np.isnan(values)]
    if not (n := len(values)):
        return Estimate.undefined(if_empty)
    mean = float(values.mean())
    if n < 2 or values.var() < _NO_VARIANCE:
        why = f"only one {unit}" if n < 2 else f"it is the same for every {unit}"
        return Estimate(mean, n=n, reason=why)
    reach = float(stdtrit(n - 1, 0.975) * values.std(ddof=1) / np.sqrt(n))
    return Estimate(mean, max(mean - reach, bounds[0]), min(mean + reach, bounds[1]), n)


def correlation(first: Floats, second: Floats, if_constant: str) -> Estimate:
    """Pearson's, with a bootstrap over comments: shifts are too often 0 for Fisher's interval."""
    both = ~np.isnan(first + second)
    if (n := int(both.sum())) < _LEAST_CORRELATED:
        return Estimate.undefined(f"it needs {_LEAST_CORRELATED} comments, and has {n}", n)
    x, y = first[both], second[both]
    terms, weights = np.unique(
        np.column_stack([x, y, x * x, y * y, x * y]), axis=0, return_counts=True
    )
    if len(terms) > _MOST_RESAMPLED:
        sums = approximate_sums(terms, weights)
    else:
        sums = resampled_sums({"terms": terms}, weights)["terms"]
    x, y, xx, yy, xy = sums.T / n
    spreads = [np.where(each > _NO_VARIANCE, each, 0) for each in (xx - x * x, yy - y * y)]
    values = ratio(xy - x * y, np.sqrt(spreads[0] * spreads[1])).clip(-1, 1)
    return percentile_estimate(values, n, if_constant)


def roc_auc(labels: Floats, scores: Floats) -> Estimate:
    """With the variance of DeLong et al. (1988), and its interval on the scale of log odds."""
    both = ~np.isnan(labels + scores)
    toxic, ranked, n = labels[both] == 1, pd.Series(scores[both]), int(both.sum())
    if toxic.all() or not toxic.any():
        return Estimate.undefined("it needs toxic and non-toxic comments", n)
    below = (ranked.rank() - ranked.groupby(toxic).rank()).to_numpy()
    shares = below[toxic] / (~toxic).sum(), below[~toxic] / toxic.sum()
    area = float(shares[0].mean())
    if min(map(len, shares)) < 2:
        return Estimate(area, n=n, reason="a class has only one comment")
    if (variance := sum(each.var(ddof=1) / len(each) for each in shares)) < _NO_VARIANCE:
        return Estimate(area, n=n, reason="no variation within the classes")
    reach = 1.96 * np.sqrt(variance) / (area * (1 - area))
    return Estimate(area, float(expit(logit(area) - reach)), float(expit(logit(area) + reach)), n)
