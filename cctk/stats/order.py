"""Whether the order of a counterbalanced study's two blocks mattered.

Having seen parents may change how someone then rates alone. Nothing can carry over into the first
blocks, which by themselves are a study of two groups. If something carries over into the second,
the two orders have different shifts. Fatigue looks just the same.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm, Scheme
from cctk.stats.estimate import Estimate
from cctk.stats.rated import RatedArm
from cctk.stats.shift import around, mean_shift, shifts, without_each

_TOO_FEW = "too few people have finished in each order"


@dataclass(frozen=True)
class OrderReport:
    both_blocks: Estimate
    """The shift among all of these people, and nobody else."""
    first_blocks: Estimate
    by_order: dict[Arm, Estimate]
    """The shift among the people who began in each arm."""
    difference: Estimate
    """Context first, minus no context first. Its n is the number of people."""


def order_report(
    arms: Mapping[Arm, RatedArm], scheme: Scheme, began: Mapping[Arm, ArrayLike]
) -> OrderReport:
    """`began` holds the annotators whose first block was in each arm."""
    first_blocks = {arm: arms[arm].by(began[arm], scheme) for arm in ARMS}
    orders = {first: {arm: arms[arm].by(began[first], scheme) for arm in ARMS} for first in ARMS}
    by_order = {first: mean_shift(theirs, scheme).mean for first, theirs in orders.items()}
    everyone = np.concatenate([np.asarray(began[first]) for first in ARMS])
    both_blocks = {arm: arms[arm].by(everyone, scheme) for arm in ARMS}
    return OrderReport(
        mean_shift(both_blocks, scheme).mean,
        mean_shift(first_blocks, scheme).mean,
        by_order,
        _difference(orders, by_order, scheme),
    )


def _difference(
    orders: Mapping[Arm, Mapping[Arm, RatedArm]], by_order: Mapping[Arm, Estimate], scheme: Scheme
) -> Estimate:
    """The orders are different people, so their jackknife variances add."""
    plain_first, context_first = by_order[NO_CONTEXT].value, by_order[CONTEXT].value
    if plain_first is None or context_first is None:
        return Estimate.undefined(_TOO_FEW)
    left_out = []
    for theirs in orders.values():
        by_comment = shifts(theirs, scheme)
        compared = {arm: rated.only(~np.isnan(by_comment)) for arm, rated in theirs.items()}
        left_out.append(without_each(compared, by_comment, scheme)["shift"].to_numpy())
    value, people = context_first - plain_first, sum(map(len, left_out))
    if any(np.isnan(means).any() for means in left_out):
        return Estimate(value, n=people, reason=_TOO_FEW)
    if interval := around(value, left_out):
        return Estimate(value, *interval, n=people)
    return Estimate(value, n=people, reason="no variation between people")
