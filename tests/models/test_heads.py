"""The linear heads against scikit-learn's, and the cache under them."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from cctk.errors import UnavailableError
from cctk.models import memo
from cctk.models.ridge import PENALTIES, calibration, ridge_path
from cctk.models.tfidf import _regress


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 5)) * [1, 2, 3, 4, 5]
    truth = (features[:, 0] + random.normal(size=80) > 0.5).astype(float)
    return features, truth, random.uniform(0.5, 1.5, 80)


@pytest.mark.parametrize("column", [0, 4, 7])
def test_ridge_and_its_leave_one_out_scores_are_scikit_learns(problem, column):
    features, truth, weights = problem
    x = (features - np.average(features, 0, weights)) / features.std(0)
    y = truth - np.average(truth, weights=weights)
    peer = Ridge(PENALTIES[column] * 5, fit_intercept=False)
    left_out = np.array(
        [peer.fit(x[k], y[k], weights[k]).predict(x[~k])[0] for k in ~np.eye(80, dtype=bool)]
    )
    path = ridge_path(features, truth, weights)
    scores = features @ path.coefficients[:, column] + path.intercepts[column]
    np.testing.assert_allclose(path.left_out[:, column], left_out / left_out.std(), atol=1e-6)
    np.testing.assert_allclose(
        scores, peer.fit(x, y, weights).predict(x) / left_out.std(), atol=1e-6
    )


def test_ridge_leaves_out_only_those_other_comments_that_it_was_fitted_to(problem):
    features, truth, weights = problem
    whole = ridge_path(features, truth, weights)
    path = ridge_path(features, truth, weights, (features[[9, 4, 2]], np.array([9, -1, 2])))
    seen = features[4] @ whole.coefficients + whole.intercepts
    expected = np.array([whole.left_out[9], seen, whole.left_out[2]])
    np.testing.assert_allclose(path.left_out, expected / expected.std(axis=0), atol=1e-6)


def test_logistic_regression_is_scikit_learns(problem):
    features, truth, weights = problem
    with_bias = sparse.csr_matrix(np.column_stack([features, np.ones(80)]))
    peer = LogisticRegression(C=1 / 3, tol=1e-10).fit(features, truth, weights)
    ours = _regress(with_bias, truth, weights, 3.0, np.zeros(6))
    np.testing.assert_allclose(ours, [*peer.coef_[0], *peer.intercept_], atol=5e-3)


def test_calibration_never_reverses_the_order(problem):
    features, truth, weights = problem
    assert calibration(features[:, :1], truth, weights)[0] > 1
    assert 0 < calibration(-features[:, :1], truth, weights)[0] < 0.1


def lengths(asked, width=1):
    def compute(texts):
        for text in texts:
            asked.append(text)
            yield [text], np.full((1, width), len(text), np.float32)

    return compute


def test_each_text_is_computed_once_for_each_source_and_is_not_stored(tmp_path):
    file, asked = tmp_path / "memo", []
    memo.remembered(file, "one", ["private", "b", "private"], lengths(asked))
    rows = memo.remembered(file, "one", ["cc", "private"], lengths(asked))
    memo.remembered(file, "two", ["b"], lengths(asked))
    assert rows.tolist() == [[2], [7]]
    assert asked == ["private", "b", "cc", "b"]
    assert b"private" not in file.read_bytes()


def test_the_cache_forgets_its_oldest_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(memo, "MAX_BYTES", 100_000)
    file, texts, asked = tmp_path / "memo", [str(n) for n in range(60)], []
    assert len(memo.remembered(file, "", texts, lengths([], 2_000))) == 60
    memo.remembered(file, "", ["0", "59"], lengths(asked, 2_000))
    assert asked == ["0"]
    assert file.stat().st_size < 120_000


def test_a_damaged_cache_says_what_to_do(tmp_path):
    (tmp_path / "memo").write_text("not a database" * 99)
    with pytest.raises(UnavailableError, match="delete the file"):
        memo.remembered(tmp_path / "memo", "", ["a"], lengths([]))
