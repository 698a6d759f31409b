"""The shift's interval where people rate in both arms."""

import numpy as np
import pytest
from scipy import stats

from cctk.stats.shift import mean_shift, shifts
from tests.stats.arms import CCTK, arms_of


def rated(random, people, comments=60, gaps=0.4):
    """Code lists by people who differ much, so that the jackknife is above its floor."""
    toxic = random.random((comments, people)) < random.uniform(0.05, 0.95, people)
    return np.where(random.random(toxic.shape) < gaps, None, 2 * toxic).tolist()


def without(person, plain, context, first):
    """The mean shift, computed afresh without one person."""
    plain = [[None if n == person else code for n, code in enumerate(row)] for row in plain]
    context = [[None if n == person else c for n, c in enumerate(row, first)] for row in context]
    return np.nanmean(shifts(arms_of(plain, context, first), CCTK))


@pytest.mark.parametrize(
    ("first", "groups"),
    [
        (0, [range(5)]),
        (2, [range(2), range(2, 5), range(5, 7)]),
        (1, [range(6)]),  # Groups of one are pooled with everyone.
    ],
)
def test_the_interval_is_a_jackknife_over_whole_persons(first, groups):
    random = np.random.default_rng(3)
    plain, context = rated(random, 5), rated(random, 5)
    left_out = [[without(person, plain, context, first) for person in group] for group in groups]
    parts = np.array([(len(means) - 1) * np.var(means) for means in left_out])
    degrees = parts.sum() ** 2 / (parts**2 / [len(group) - 1 for group in groups]).sum()
    found = mean_shift(arms_of(plain, context, first), CCTK)
    assert found.people_in_both == 5 - first
    reach = stats.t.ppf(0.975, degrees) * np.sqrt(parts.sum())
    assert found.mean.high - found.mean.value == pytest.approx(reach)


def test_severity_cancels_for_the_same_people_and_the_comments_set_the_floor():
    plain = [[0, 0, 1]] * 20
    context = [[1, 1, 2], [0, 0, 1]] * 10
    found = mean_shift(arms_of(plain, context, first_in_context=0), CCTK).mean
    of_comments = stats.ttest_1samp([0.5, 0] * 10, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(of_comments)


def test_one_person_in_both_arms_gives_no_interval():
    found = mean_shift(arms_of([[0], [0], [2]], [[2], [0], [2]], first_in_context=0), CCTK).mean
    assert (found.value, found.low) == (pytest.approx(1 / 3), None)
    assert "one annotator" in found.reason
