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
from scipy.linalg import helmert
from scipy.special import fdtrc

from cctk.schemes.scheme import ARMS, Arm, Scheme
from cctk.stats.labels import Floats
from cctk.stats.rated import RatedArm
from cctk.stats.shift import shifts, without_each

Arms = Mapping[Arm, RatedArm]
Part = tuple[Floats, float]
"""A part of the covariance of the groups' shifts, and its degrees of freedom."""

# Shifts are mostly 0, so a small group may show none by luck. Its variance leans on all the
# groups' together, as if it had this many more comments.
_BORROWED_COMMENTS = 10


@dataclass(frozen=True)
class GroupTest:
    p: float | None
    reason: str | None = None
    """Why there is no p-value."""


def group_test(groups: Sequence[Arms], scheme: Scheme, *, of_people: bool) -> GroupTest:
    """Each group is the study with only its own ratings left, and its shift has an interval."""
    if len(groups) < 2:
        return GroupTest(None, "fewer than two groups are large enough to compare")
    by_comment = np.column_stack([shifts(arms, scheme) for arms in groups])
    contrast = helmert(len(groups))
    differences, size = contrast @ np.nanmean(by_comment, axis=0), len(contrast)

    parts = [(contrast @ part @ contrast.T, df) for part, df in _over_comments(by_comment)]
    strata, noise = _over_people(groups, by_comment, scheme, of_people)
    strata = [(contrast @ part @ contrast.T, df) for part, df in strata]
    if strata:
        jackknife = sum(part for part, _ in strata)
        spreads, axes = np.linalg.eigh(jackknife - contrast @ noise @ contrast.T)
        beyond_noise = (axes * spreads.clip(0)) @ axes.T
        covariance = sum(part for part, _ in parts) + beyond_noise
        if beyond_noise.any():
            share = np.trace(beyond_noise) / np.trace(jackknife)
            parts += [(share * part, df) for part, df in strata]
    else:
        covariance = sum(part for part, _ in parts)

    inverse = np.linalg.inv(covariance)
    weights = [(part @ inverse, df) for part, df in parts]
    unsteadiness = sum((np.trace(w @ w) + np.trace(w) ** 2) / df for w, df in weights)
    freedom = size * (size + 1) / unsteadiness
    if (left := freedom - size + 1) < 1:
        return GroupTest(None, "there are too few annotators for so many groups")
    wald = differences @ inverse @ differences
    return GroupTest(float(fdtrc(size, left, wald * left / (freedom * size))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) corrected p-values, in the order given.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in rising.clip(max=1)[np.argsort(order)]]


def _over_comments(by_comment: Floats) -> list[Part]:
    """`by_comment` has a column for each group, with NaN for a comment that it has no shift of."""
    sizes = np.count_nonzero(~np.isnan(by_comment), axis=0)
    residuals = np.nan_to_num(by_comment - np.nanmean(by_comment, axis=0))
    pooled = (residuals**2).sum() / (sizes - 1).sum()
    products = residuals.T @ residuals + _BORROWED_COMMENTS * pooled * np.eye(len(sizes))
    scale = np.sqrt(sizes * (sizes - 1 + _BORROWED_COMMENTS))
    covariance = products / np.outer(scale, scale)
    # Each group's column of the matrix, halved with its row, is as steady as that group is large.
    columns = [covariance * own for own in np.eye(len(sizes))]
    return [((part + part.T) / 2, n - 1.0) for part, n in zip(columns, sizes, strict=True)]


def _over_people(
    groups: Sequence[Arms], by_comment: Floats, scheme: Scheme, of_people: bool
) -> tuple[list[Part], Floats]:
    """The jackknife's covariance in each stratum of people, and what single ratings add to it."""
    tables = []
    for group, (arms, own) in enumerate(zip(groups, by_comment.T, strict=True)):
        compared = {arm: rated.only(~np.isnan(own)) for arm, rated in arms.items()}
        people = without_each(compared, own, scheme)
        tables.append(people.assign(change=people["shift"] - np.nanmean(own), group=group))
    cells = pd.concat(tables).rename_axis("person")
    changes, squares = (
        cells.pivot(columns="group", values=name).reindex(columns=range(len(groups))).fillna(0)
        for name in ("change", "squares")
    )
    people = cells.groupby("person").max()
    kinds = people[ARMS[0]] + 2 * people[ARMS[1]].astype(int)
    homes = people["group"] * of_people
    # Someone alone of their kind has no spread of their own, and is compared with everyone.
    is_alone = kinds.groupby([homes, kinds]).transform("size") == 1
    kinds = kinds.mask(is_alone.groupby(homes).transform("any"), 0)

    strata, noise = [], np.zeros(len(groups))
    for _, stratum in changes.groupby([homes, kinds]):
        if (k := len(stratum)) > 1:
            strata.append((np.cov(stratum.to_numpy().T) * (k - 1) ** 2 / k, k - 1.0))
            noise += squares.loc[stratum.index].sum().to_numpy() * (k - 1) / k
    return strata, np.diag(noise)
