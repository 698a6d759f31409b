"""What swapping parents shows of a fitted model: whether it gains, and whether it tracks people.

Folds share their comments: one that is tested in this fold trains the model that tests its
neighbour in the next, and the other way round. Such a pair's errors are alike, which at most
doubles the variance of a mean over comments. So each interval's variance is multiplied by one plus
the chance that a comment is tested in another fold. `benchmarks/swap_claims.py` checks that.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats

MIN_COMMENTS = 10
_UNTESTED_SHARE = 0.8
_NO_EFFECT = 1e-6
"""A prediction moves this far by rounding alone, when it is made in another batch."""


def by_comment(tests: pd.DataFrame) -> pd.DataFrame:
    """`shift, model_shift, gain, gain_over_none`, as means over each comment's test folds.

    `tests` has `comment_id`, people's `score` and `shift`, and the predictions of a probe.
    """
    error = {name: (tests[name] - tests["score"]) ** 2 for name in ("own", "swapped", "no_parent")}
    shift = tests["own"] - tests["swapped"]
    moved = (shift.abs() > _NO_EFFECT) | (tests["swapped_variance"] > _NO_EFFECT**2)
    each = tests[["comment_id", "shift"]].assign(
        model_shift=shift * moved,
        gain=(error["swapped"] + tests["swapped_variance"] - error["own"]) * moved,
        gain_over_none=error["no_parent"] - error["own"],
    )
    return each.groupby("comment_id").mean()


def mean_gain(gains: Floats, folds: int) -> Estimate:
    """The mean of each comment's gain in squared error, itself a mean over its test folds."""
    if (n := len(gains)) < MIN_COMMENTS:
        needs = f"it needs {MIN_COMMENTS} test comments with a parent"
        return Estimate(float(gains.mean()) if n else None, n=n, reason=needs)
    mean, half = float(gains.mean()), _margin(gains, folds)
    return Estimate(mean, mean - half, mean + half, n)


def tracking(model: Floats, people: Floats, folds: int) -> Estimate:
    """Pearson's r between the model's shifts and people's, where people's is not NaN.

    Both vary most on borderline comments, so the standard error comes from each comment's influence
    on r and not from normal theory. The interval is made on Fisher's scale.
    """
    model, people = model[~np.isnan(people)], people[~np.isnan(people)]
    if (n := len(people)) < MIN_COMMENTS:
        needs = f"it needs {MIN_COMMENTS} test comments with a parent and ratings in both arms"
        return Estimate.undefined(needs, n)
    for whose, shifts in (("the model's", model), ("people's", people)):
        if np.ptp(shifts) < 1e-12:
            return Estimate.undefined(f"{whose} shift is the same for every comment", n)
    x, y = ((shifts - shifts.mean()) / shifts.std() for shifts in (model, people))
    r = float(np.clip((x * y).mean(), -1 + 1e-12, 1 - 1e-12))
    half = _margin(x * y - r * (x**2 + y**2) / 2, folds) / (1 - r**2)
    return Estimate(r, math.tanh(math.atanh(r) - half), math.tanh(math.atanh(r) + half), n)


def _margin(values: Floats, folds: int) -> float:
    """Half the width of a 95% interval for their mean."""
    n, overlap = len(values), 2 - _UNTESTED_SHARE ** (folds - 1)
    return float(stdtrit(n - 1, 0.975) * np.sqrt(overlap * values.var(ddof=1) / n))
