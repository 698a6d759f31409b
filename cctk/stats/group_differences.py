"""Whether the mean shift differs between groups of comments, or of people.

The groups' shifts are not independent: groups of comments share annotators, and groups of people
share comments. Their covariance is therefore clustered both ways. It is that over comments, plus
whatever a jackknife over people finds beyond the noise of single ratings, which the first part
holds already. The test is Wald's, referred to Hotelling's T² with Satterthwaite's kind of degrees
of freedom, so that a few people or a small group weaken it as they should.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from cctk.schemes.scheme import ARMS, Arm, Scheme
from cctk.stats.labels import Floats
from cctk.stats.rated import RatedArm
from cctk.stats.shift import shifts, without_each

Arms = Mapping[Arm, RatedArm]
Part = tuple[Floats, float]
"""A part of the covariance of the groups' shifts, and its degrees of freedom."""

FEWEST_COMMENTS = 10
"""A group with fewer is left out of the test."""

# Shifts are mostly 0, so a small group may show none by luck. Its variance leans on that of all
# the shifts, as if it had this many more comments.
_BORROWED_COMMENTS = 10


@dataclass(frozen=True)
class GroupTest:
    p: float | None
    reason: str | None = None
    """Why there is no p-value."""
    tested: tuple[int, ...] = ()
    """The places of the groups that it compares."""


def group_test(groups: Sequence[Arms], scheme: Scheme, *, of_people: bool) -> GroupTest:
    """Each group is the study with only its own ratings left.

    One is left out if it has few comments, or if it all rests on one annotator.
    """
    tested, columns, people = [], [], []
    for place, arms in enumerate(groups):
        own = shifts(arms, scheme)
        if (both := ~np.isnan(own)).sum() >= FEWEST_COMMENTS:
            theirs = without_each({arm: each.only(both) for arm, each in arms.items()}, own, scheme)
            if theirs["shift"].notna().all():
                tested.append(place)
                columns.append(own)
                people.append(theirs)
    if len(tested) < 2:
        return GroupTest(None, "fewer than two groups have enough comments and annotators")
    by_comment = np.column_stack(columns)
    if np.isclose(np.nanstd(by_comment), 0):
        return GroupTest(None, "every comment has the same shift")
    means = np.nanmean(by_comment, axis=0)
    strata, noise = _over_people(people, means, of_people)
    p = _wald(means, _over_comments(by_comment), strata, noise, of_people)
    if p is None:
        return GroupTest(None, "there are too few annotators or comments for so many groups")
    return GroupTest(p, tested=tuple(tested))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) corrected p-values, in the order given.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in rising.clip(max=1)[np.argsort(order)]]


def _wald(
    means: Floats, parts: list[Part], strata: list[Part], noise: Floats, of_people: bool
) -> float | None:
    contrast = scipy.linalg.helmert(len(means))
    differences, size = contrast @ means, len(contrast)
    parts, strata = (
        [(contrast @ part @ contrast.T, df) for part, df in each] for each in (parts, strata)
    )
    covariance = np.sum([part for part, _ in parts], axis=0)
    if strata:
        jackknife = np.sum([part for part, _ in strata], axis=0)
        spreads, axes = np.linalg.eigh(jackknife - contrast @ noise @ contrast.T)
        if (beyond_noise := (axes * spreads.clip(0)) @ axes.T).any() and jackknife.any():
            covariance += beyond_noise
            # Groups of people always differ in severity, so all of the jackknife's error counts.
            share = 1 if of_people else np.trace(beyond_noise) / np.trace(jackknife)
            parts += [(share * part, df) for part, df in strata]

    inverse = np.linalg.inv(covariance)
    weights = [(part @ inverse, df) for part, df in parts]
    freedom = size * (size + 1) / sum((np.trace(w @ w) + np.trace(w) ** 2) / n for w, n in weights)
    if (left := freedom - size + 1) < 1:
        return None
    wald = differences @ inverse @ differences
    return float(scipy.special.fdtrc(size, left, wald * left / (freedom * size)))


def _over_comments(by_comment: Floats) -> list[Part]:
    """`by_comment` has a column for each group, with NaN for a comment that it has no shift of."""
    sizes = np.count_nonzero(~np.isnan(by_comment), axis=0)
    residuals = np.nan_to_num(by_comment - np.nanmean(by_comment, axis=0))
    pooled = np.nanvar(by_comment, ddof=1)
    products = residuals.T @ residuals + _BORROWED_COMMENTS * pooled * np.eye(len(sizes))
    scale = np.sqrt(sizes * (sizes - 1 + _BORROWED_COMMENTS))
    covariance = products / np.outer(scale, scale)
    # Each group's column of the matrix, halved with its row, is as steady as that group is large.
    columns = [covariance * own for own in np.eye(len(sizes))]
    return [((part + part.T) / 2, n - 1.0) for part, n in zip(columns, sizes, strict=True)]


def _over_people(
    tables: Sequence[pd.DataFrame], means: Floats, of_people: bool
) -> tuple[list[Part], Floats]:
    """The jackknife's covariance in each stratum of people, and what single ratings add to it.

    `tables` has each group's `without_each`. A stratum is the people of one arm or of both, and of
    one group if the groups are of people.
    """
    everyone = np.unique(np.concatenate([table.index for table in tables]))
    changes, squares = np.zeros((2, len(everyone), len(tables)))
    arms, homes = np.zeros((2, len(everyone)), dtype=np.int64)
    for group, table in enumerate(tables):
        rows = np.searchsorted(everyone, table.index)
        changes[rows, group] = table["shift"].to_numpy() - means[group]
        squares[rows, group] = table["squares"].to_numpy()
        arms[rows] |= table[ARMS[0]].to_numpy() + 2 * table[ARMS[1]].to_numpy()
        homes[rows] = group if of_people else 0
    # Someone alone in a stratum has no spread of their own, and is compared with everyone.
    is_alone = np.bincount(4 * homes + arms)[4 * homes + arms] == 1
    stratum = 4 * homes + np.where(np.isin(homes, homes[is_alone]), 0, arms)

    strata, noise = [], np.zeros(len(tables))
    for each in np.unique(stratum):
        if (k := int((inside := stratum == each).sum())) > 1:
            strata.append((np.cov(changes[inside].T) * (k - 1) ** 2 / k, k - 1.0))
            noise += squares[inside].sum(axis=0) * (k - 1) / k
    return strata, np.diag(noise)
