"""The measures of ordered levels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr
from sklearn.metrics import precision_recall_fscore_support

from cctk.stats import scorecard
from cctk.stats.level_metrics import LevelCounts

CODES = (0, 1, 2, 3)
SKEWED = np.repeat(CODES, [652, 188, 41, 10])


def test_the_known_answers_of_cem():
    gold = [0, 0, 0, 0, 0, 1, 1, 2, 2, 3]
    close = LevelCounts.of(gold, [0, 0, 0, 0, 1, 1, 0, 2, 3, 3], CODES)
    assert close.cem == pytest.approx(0.827782, abs=5e-7)
    assert LevelCounts.of(gold, [0] * 10, CODES).cem == pytest.approx(0.505694, abs=5e-7)


def test_the_known_answers_on_skewed_gold():
    perfect, zeros = (LevelCounts.of(SKEWED, each, CODES) for each in (SKEWED, 0 * SKEWED))
    assert (perfect.rbp, perfect.cem) == pytest.approx((0.8213, 1), abs=5e-5)
    found = (zeros.cem, zeros.rbp, zeros.mae, zeros.accuracy)
    assert found == pytest.approx((0.6094, 0.0535, 0.3367, 0.7318), abs=5e-5)
    assert np.isnan(zeros.pearson)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_the_measures_are_their_definitions_comment_by_comment(pairs):
    codes = np.array([-2, 1, 10, 20])
    gold, predicted = np.array(pairs).T
    sizes = np.bincount(gold, minlength=4)

    def proximity(s, g):
        between = sizes[s + 1 : g + 1].sum() + sizes[g:s].sum()
        return -np.log2((sizes[s] / 2 + between) / len(gold))

    def weight(level):
        above, tied = (predicted > level).sum(), (predicted == level).sum()
        return np.mean(0.8 ** np.arange(above, above + tied))

    found = LevelCounts.of(codes[gold], codes[predicted], codes)
    closeness = sum(map(proximity, predicted, gold)) / sum(map(proximity, gold, gold))
    assert found.cem == pytest.approx(closeness)
    assert found.rbp == pytest.approx(0.2 * sum(weight(s) * (2**g - 1) / 8 for g, s in pairs))
    assert found.mae == pytest.approx(np.abs(codes[gold] - codes[predicted]).mean())
    if np.ptp(gold) and np.ptp(predicted):
        assert found.pearson == pytest.approx(pearsonr(codes[gold], codes[predicted])[0], abs=1e-9)
    else:
        assert np.isnan(found.pearson)


def test_a_scorecard_has_intervals_or_reasons():
    flagged = np.random.default_rng(0).random(len(SKEWED)) < 0.2 + 0.2 * SKEWED
    found = scorecard.detection(SKEWED > 0, flagged)
    expected = precision_recall_fscore_support(SKEWED > 0, flagged, average="binary")[:3]
    assert [found[name].value for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    zeros = scorecard.grading(SKEWED, 0 * SKEWED, CODES)
    half = 1.96 * np.sqrt(0.7318 * 0.2682 / 891)
    accuracy = zeros["accuracy"]
    assert (accuracy.low, accuracy.high) == pytest.approx((0.7318 - half, 0.7318 + half), abs=0.004)
    assert zeros["pearson"].reason == "the gold or predicted level never varies"
    assert scorecard.detection(SKEWED > 0, SKEWED < 0)["precision"].value is None
