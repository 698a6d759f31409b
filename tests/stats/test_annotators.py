import krippendorff
import numpy as np
import pytest

from cctk.stats import alpha_without, annotator_reports
from cctk.stats.categories import Categories
from tests.stats.arms import CCTK, arm_of, ragged

RAW = Categories.of(CCTK, "raw")


def by_annotator(code_lists):
    return {
        p.annotator: p for p in annotator_reports.annotator_habits(arm_of(code_lists), RAW, CCTK)
    }


def test_severity_and_agreement_are_against_the_others_on_the_same_comments():
    found = by_annotator([[2, 0, 0], [2, 2, 0], [0, None, None], [None, None, None, 2]])
    assert (found[0].ratings, found[0].severity.n) == (3, 2)
    assert found[0].severity.value == pytest.approx((1 + 0.5) / 2)
    assert found[0].agreement.value == pytest.approx((0 + 0.5) / 2)
    assert found[2].severity.value == pytest.approx((-0.5 - 1) / 2)
    assert "nobody else" in found[3].severity.reason


@pytest.mark.parametrize("seed", range(3))
def test_alpha_without_each_equals_the_package(seed, monkeypatch):
    monkeypatch.setattr(annotator_reports, "MOST_RESAMPLED", 2)
    code_lists = ragged(np.random.default_rng(seed))
    matrix, found = np.array(code_lists, dtype=float).T, by_annotator(code_lists)
    for person, own in found.items():
        rest = np.delete(matrix, person, axis=0)
        assert own.alpha_without.value == pytest.approx(krippendorff.alpha(rest))
        assert own.alpha_without.n == (np.isfinite(rest).sum(axis=0) >= 2).sum()
    assert [p.alpha_without.low is not None for p in found.values()] == [True] * 2 + [False] * 3


def test_one_of_two_annotators_cannot_be_left_out():
    assert "no overlap" in by_annotator([[0, 2], [2, 2]])[0].alpha_without.reason


def test_pairs_are_in_the_order_asked_for():
    arm = arm_of([[0, 0, None], [2, 0, None], [2, 3, None], [None, 2, 2]])
    pairs = annotator_reports.pair_agreement(arm, Categories.of(CCTK), [2, 0, 1])
    assert (pairs[1][2].value, pairs[1][2].n) == (pytest.approx(2 / 3), 3)
    assert (pairs[0][2].value, pairs[0][2].n) == (1, 1)
    assert pairs[0][1].reason == "they share no comment"


def test_the_approximate_interval_is_close_to_the_resampled_one(monkeypatch):
    code_lists = ragged(np.random.default_rng(0), comments=150, annotators=20)
    approximate = by_annotator(code_lists)[0].alpha_without
    monkeypatch.setattr(alpha_without, "MOST_PROFILES_RESAMPLED", 1000)
    resampled = by_annotator(code_lists)[0].alpha_without
    assert approximate != resampled
    assert approximate.value == pytest.approx(resampled.value)
    ends = pytest.approx([resampled.low, resampled.high], abs=(resampled.high - resampled.low) / 15)
    assert [approximate.low, approximate.high] == ends
