"""Who tells toxic comments from the rest, and which comments are toxic, estimated together.

A. P. Dawid and A. M. Skene, Maximum Likelihood Estimation of Observer Error-Rates Using the EM
Algorithm, 1979. Each rating is read as toxic or not. A person has two rates of saying toxic: on
comments that are not, and on comments that are. Their competence is the second less the first:
0 for anyone who guesses or always gives one answer, and 1 for someone who is never wrong.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from cctk.schemes.scheme import Scheme
from cctk.stats.bootstrap import ratio
from cctk.stats.estimate import Estimate, Z
from cctk.stats.labels import Floats, toxic_columns
from cctk.stats.rated import Integers, RatedArm

SMOOTHING = 1.0
"""How many ratings at the arm's own rates each person starts with, in each class. Without them,
someone who agrees on their only three comments would be taken for infallible."""

FEWEST_SHARED = 10
"""Under this many comments that others rated too, a competence says more of the arm than of one."""

_FEWEST_OF_A_CLASS = 2  # Comments of theirs, as expected from the other ratings.
_MOST_ROUNDS = 200
_SETTLED = 1e-5
_NEVER = 1e-10  # Stands for a chance of 0, whose logarithm is needed.


@dataclass(frozen=True)
class Fit:
    people: Integers
    """The annotators' numbers, rising. All unknown annotators are one person, numbered −1."""
    person: Integers
    """For each rating, its annotator's place in `people`."""
    said: NDArray[np.bool_]
    """For each rating, whether it says toxic."""
    by_others: Floats
    """For each rating, the chance that its comment is toxic, from the other ratings alone."""
    shared: NDArray[np.bool_]
    """For each rating, whether its comment has another."""
    chances: Floats
    """For each comment, the chance that it is toxic. NaN where it has no rating."""
    rates: Floats
    """Each person's rate of saying toxic: a row for non-toxic comments, and one for toxic."""
    smoothed: Floats
    """The same, with `SMOOTHING`."""

    @property
    def labels(self) -> Floats:
        return np.where(np.isnan(self.chances), np.nan, self.chances > 0.5)

    @property
    def why_undefined(self) -> str | None:
        """Why the ratings cannot tell one person's errors from another's, if they cannot."""
        if (self.people < 0).all():
            return "no rating names its annotator"
        if self.said[self.shared].all() or not self.said[self.shared].any():
            return "it needs toxic and other ratings, on comments rated twice or more"
        if self.people[0] >= 0 and np.count_nonzero(self.total(self.shared)) < 3:
            return "of two people who disagree, either may be right"
        return None

    def total(self, values: NDArray[Any]) -> Floats:
        """Each person's sum of a value that each rating has, over their shared comments."""
        return np.bincount(self.person, values * self.shared, len(self.people)).astype(np.float64)


def fit(arm: RatedArm, scheme: Scheme, smoothing: float = SMOOTHING) -> Fit:
    """By EM, starting from each comment's share of toxic ratings."""
    people, person = np.unique(np.maximum(arm.annotators, -1), return_inverse=True)
    said, sizes = toxic_columns(scheme)[arm.columns], arm.sizes
    cell, is_rated = 2 * person + said, sizes > 0
    given = np.bincount(cell, minlength=2 * len(people)).reshape(-1, 2)
    chances = np.bincount(arm.rows, said, len(sizes)) / np.maximum(sizes, 1)
    for _ in range(_MOST_ROUNDS):
        on_toxic = np.bincount(cell, chances[arm.rows], given.size).reshape(-1, 2)
        tables = np.stack([given - on_toxic, on_toxic])  # By class, person and answer.
        whole = tables.sum(axis=1, keepdims=True)
        smoothed = _rates(tables + smoothing * np.nan_to_num(ratio(whole, whole.sum(2)[..., None])))
        answers = np.log(np.stack([1 - smoothed, smoothed], axis=2))
        evidence = (answers[1] - answers[0]).ravel()[cell]  # Each rating's, in log odds.
        share = np.clip(chances[is_rated].sum() / max(is_rated.sum(), 1), _NEVER, 1 - _NEVER)
        log_odds = scipy.special.logit(share) + np.bincount(arm.rows, evidence, len(sizes))
        before, chances = chances, scipy.special.expit(log_odds)
        if np.abs(chances - before)[is_rated].sum() <= _SETTLED * is_rated.sum():
            break
    return Fit(
        people,
        person,
        said,
        scipy.special.expit(log_odds[arm.rows] - evidence),
        sizes[arm.rows] > 1,
        np.where(is_rated, chances, np.nan),
        _rates(tables),
        smoothed,
    )


def _rates(tables: Floats) -> Floats:
    floored = np.maximum(tables, 0) + _NEVER * tables.sum(axis=(0, 2), keepdims=True)
    return np.clip(floored[..., 1] / floored.sum(axis=2), _NEVER, 1 - _NEVER)


def competences(found: Fit) -> dict[int, Estimate]:
    """By annotator, with Wald intervals that take everyone else's rates as known."""
    # A rating says toxic with the chance `rates[0] + competence × by_others`: a regression.
    low, high = found.smoothed[:, found.person]
    expected = np.clip(low + (high - low) * found.by_others, 0.01, 0.99)
    information = _squares_about_mean(found, found.by_others, 1 / (expected * (1 - expected)))
    reaches = Z / np.sqrt(np.maximum(information, _NEVER))
    toxic, reason = found.total(found.said), found.why_undefined

    def estimate(value: float, reach: float, n: int, toxic: int, likely: float) -> Estimate:
        if reason or n < FEWEST_SHARED:
            return Estimate.undefined(reason or f"under {FEWEST_SHARED} shared comments", n)
        if min(likely, n - likely) < _FEWEST_OF_A_CLASS:
            return Estimate.undefined("their comments are all alike", n)
        if toxic in (0, n):
            return Estimate(0.0, n=n, reason=f"{'always' if toxic else 'never'} toxic")
        return Estimate(value, max(value - reach, -1), min(value + reach, 1), n)

    values, sizes = found.rates[1] - found.rates[0], found.total(found.shared).astype(int)
    columns = (values, reaches, sizes, toxic, found.total(found.by_others))
    each = map(estimate, *(column.tolist() for column in columns))
    return dict(zip(found.people.tolist(), each, strict=True))


def tracking(found: Fit) -> pd.DataFrame:
    """How far each person says toxic where the others do, and how far they would if they guessed
    or if they judged as well as the arm does. Its columns can be added across arms.

    `observed` is 0 on average for a guesser, with the variance `if_guessing`. For a judge it is
    `expected`, with the variance `if_judging`. Both keep the person's own share of toxic ratings,
    so being mild or harsh counts for nothing. Of their `shared` comments, the others make some
    `likely` to be toxic; `hits` are the person's toxic ratings of those, and `alarms` of the rest.
    """
    sizes, others = np.maximum(found.total(found.shared), 1), found.by_others
    own_share, toxic_share = found.total(found.said) / sizes, found.total(others) / sizes
    # Mantel and Haenszel's odds ratio over people, to which those of one answer add nothing.
    low, high = found.rates
    weight = sizes * toxic_share * (1 - toxic_share)
    skill = np.log((weight @ (high * (1 - low)) + 0.5) / (weight @ (low * (1 - high)) + 0.5))
    # By bisection, the log odds on non-toxic comments that gives each their own share.
    start = np.zeros(len(sizes))
    for step in 16 / 2.0 ** np.arange(20):
        low, high = scipy.special.expit([start, start + skill])
        share = (1 - toxic_share) * low + toxic_share * high
        start += np.where(share < own_share, step, -step)
    low, high = scipy.special.expit([start, start + skill])[:, found.person]
    judging, centred = low + (high - low) * others, others - toxic_share[found.person]
    columns = {
        "observed": found.total(centred * found.said),
        "if_guessing": found.total(centred**2) * own_share * (1 - own_share),
        "expected": found.total(centred * judging),
        "if_judging": _squares_about_mean(found, others, judging * (1 - judging)),
        "shared": found.total(found.shared),
        "likely": found.total(others > 0.5),
        "hits": found.total(found.said & (others > 0.5)),
        "alarms": found.total(found.said & (others <= 0.5)),
    }
    return pd.DataFrame(columns, found.people)


def _squares_about_mean(found: Fit, values: Floats, weights: Floats) -> Floats:
    """Each person's weighted sum of squares about their weighted mean."""
    weight, total, squares = (found.total(weights * values**power) for power in range(3))
    return np.maximum(np.nan_to_num(squares - ratio(total**2, weight)), 0)
