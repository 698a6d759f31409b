"""Weighting several classifiers on few toxic comments."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from cctk.stats import pooling


def drawn(size, *strengths, seed=0):
    """Independent classifiers, whose best weights on the log-odds are their strengths."""
    random = np.random.default_rng(seed)
    labels = (random.random(size) < 0.05).astype(float)
    odds = labels[:, None] * strengths + random.normal(size=(size, len(strengths)))
    return expit(odds), labels


def test_with_many_comments_it_is_a_logistic_regression():
    given, labels = drawn(100_000, 1.5, 0.5)
    plain = LogisticRegression(C=1e9).fit(logit(given), labels)
    pool = pooling.fit(given, labels)
    assert pool.slopes == pytest.approx(plain.coef_[0], abs=0.01)
    assert pool.predict(given) == pytest.approx(plain.predict_proba(logit(given))[:, 1], abs=0.01)


def test_with_thirty_toxic_comments_equal_classifiers_stay_near_equal(monkeypatch):
    def spread():
        return np.std([pooling.fit(*drawn(600, 1, 1, seed=s)).shares[0] for s in range(30)])

    shrunk = spread()
    monkeypatch.setattr(pooling, "PRIOR_SD", 1e6)
    assert shrunk < 0.75 * spread()


def test_a_classifier_s_scale_makes_no_difference():
    given, labels = drawn(600, 1.5, 1)
    rescaled = expit(logit(given) * [0.1, 2] + [2, -3])
    first, second = (pooling.fit(each, labels).predict(each) for each in (given, rescaled))
    assert first == pytest.approx(second, abs=1e-6)
    assert first.mean() == pytest.approx(labels.mean(), abs=0.002)


def test_a_classifier_is_never_turned_round_and_a_constant_one_has_no_weight():
    given, labels = drawn(5_000, 2, -2)
    shares = pooling.fit(np.c_[given, np.full(5_000, 0.3)], labels).shares
    assert shares == pytest.approx([1, 0, 0], abs=0.001)
    assert pooling.fit(*drawn(5_000, -1, -2)).shares == [0.5, 0.5]


@pytest.mark.parametrize(
    "given", [[[0, 0], [0, 0], [1, 1], [1, 1]], [[0.5, 0.2]] * 4], ids=["separated", "constant"]
)
def test_it_is_never_certain(given):
    given = np.array(given, float)
    found = pooling.fit(given, np.array([0.0, 0, 1, 1])).predict(given)
    assert ((found > 0.2) & (found < 0.8)).all()
