"""The first blocks and the difference between the orders, against a jackknife done by hand."""

import numpy as np
import pytest
from scipy import stats

from cctk.stats.order import order_report
from tests.stats.arms import CCTK, arms_of

BEGAN = {"no_context": range(4), "context": range(4, 10)}


def test_the_orders_are_jackknifed_apart_and_their_variances_add():
    toxic = np.random.default_rng(0).random((2, 40, 10)) < np.linspace(0.2, 0.8, 10)
    is_plain = np.indices((40, 10)).sum(axis=0) % 2 == 0
    plain, context = np.where([is_plain, ~is_plain], toxic, np.nan)
    codes = [np.where(np.isnan(arm), None, 2 * arm).tolist() for arm in (plain, context)]
    report = order_report(arms_of(*codes, first_in_context=0), CCTK, BEGAN)

    def shift(without, with_context):
        return np.mean(np.nanmean(context[:, with_context], 1) - np.nanmean(plain[:, without], 1))

    early, late = map(list, BEGAN.values())
    assert report.first_blocks.value == pytest.approx(shift(early, late))
    variances, sizes = [], np.array([len(early), len(late)])
    for people in (early, late):
        others = [[person for person in people if person != gone] for gone in people]
        variances.append((len(people) - 1) * np.var([shift(rest, rest) for rest in others]))
    degrees = sum(variances) ** 2 / (np.square(variances) / (sizes - 1)).sum()
    difference = shift(late, late) - shift(early, early)
    expected = stats.t.interval(0.95, degrees, difference, np.sqrt(sum(variances)))
    found = report.difference
    assert (found.low, found.high, found.n) == pytest.approx((*expected, 10))


@pytest.mark.parametrize("late", [[], [2, 3]])
def test_too_few_people_in_an_order_give_no_interval(late):
    arms = arms_of([[0, None, 2, None], [None, 2, None, 0]], [[None, 2, None, 2], [2, None, 0]], 0)
    found = order_report(arms, CCTK, {"no_context": [0, 1], "context": late}).difference
    assert (found.low, found.reason) == (None, "too few people have finished in each order")
