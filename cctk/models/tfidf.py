"""`tfidf` and `ca-tfidf`: word and character n-grams, and logistic regression.

N-grams are hashed, so a saved model holds no word of its training data.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from cctk.models.base import AdditiveModel, Floats, Progress, comment_weights
from cctk.models.registry import reading

WEIGHTS = "tfidf.safetensors"
PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03)
MAX_CHARACTERS = 5_000
MIN_COMMENTS = 2
"""An n-gram that fewer training comments have is left out."""

_HASHING = {"n_features": 2**20, "alternate_sign": False, "norm": None}
_NGRAMS = {
    "words": HashingVectorizer(ngram_range=(1, 2), **_HASHING),
    "characters": HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **_HASHING),
}
_POOLS = ThreadpoolController()  # Finding the libraries takes as long as a small fit.


class Tfidf(AdditiveModel):
    _learned: dict[str, NDArray[np.generic]]

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self.runtime.report(Progress(0.0, "counting n-grams"))
        counts = self._count(train)
        self._learned = {}
        for block, matrix in counts.items():
            kept, having = np.unique(matrix.indices, return_counts=True)
            kept, having = kept[having >= MIN_COMMENTS], having[having >= MIN_COMMENTS]
            self._learned[f"{block}.columns"] = kept
            self._learned[f"{block}.idf"] = np.log((1 + len(train)) / (1 + having)) + 1
        features, held_out = self._features(counts), self._features(self._count(validation))
        truth, held_out_truth = (part["truth"].to_numpy(float) for part in (train, validation))
        weights = comment_weights(truth, self.config.class_weighting)
        held_out_weights = comment_weights(held_out_truth, self.config.class_weighting)
        best, coefficients = np.inf, np.zeros(features.shape[1])
        for step, penalty in enumerate(PENALTIES):
            self.runtime.report(Progress(0.5 + step / len(PENALTIES) / 2, "choosing the penalty"))
            coefficients = _regress(features, truth, weights, penalty, start=coefficients)
            loss = _cross_entropy(held_out @ coefficients, held_out_truth, held_out_weights)
            if loss < best:
                best, self._learned["coefficients"] = loss, coefficients

    def margins(self, comments: pd.DataFrame) -> Floats:
        if comments.empty:
            return np.empty(0)
        return self._features(self._count(comments)) @ self._learned["coefficients"]

    def save(self, folder: Path) -> None:
        save_file(self._learned, folder / WEIGHTS)

    def load(self, folder: Path) -> None:
        self._learned = load_file(folder / WEIGHTS)

    def _count(self, comments: pd.DataFrame) -> dict[str, sparse.csr_matrix]:
        return {
            f"{column}.{kind}": counter.transform(comments[column].str[:MAX_CHARACTERS])
            for column in (("text", "parent") if reading(self.config) else ("text",))
            for kind, counter in _NGRAMS.items()
        }

    def _features(self, counts: dict[str, sparse.csr_matrix]) -> sparse.csr_matrix:
        """Each block's TF-IDF at unit length, then a column of ones for the bias."""
        blocks = []
        for block, matrix in counts.items():
            kept = matrix[:, self._learned[f"{block}.columns"]]
            kept.data = (1 + np.log(kept.data)) * self._learned[f"{block}.idf"][kept.indices]
            blocks.append(normalize(kept) if kept.nnz else kept)
        return sparse.hstack([*blocks, np.ones((blocks[0].shape[0], 1))], format="csr")


def _cross_entropy(logits: Floats, truth: Floats, weights: Floats) -> float:
    return float(weights @ (np.logaddexp(0, logits) - truth * logits))


def _regress(
    features: sparse.csr_matrix, truth: Floats, weights: Floats, penalty: float, start: Floats
) -> Floats:
    """L2 logistic regression with an unpenalised last column. Truths may be probabilities."""

    def objective(coefficients: Floats) -> tuple[float, Floats]:
        logits, penalised = features @ coefficients, np.append(coefficients[:-1], 0)
        loss = _cross_entropy(logits, truth, weights) + penalty * (penalised @ penalised) / 2
        return loss, features.T @ (weights * (expit(logits) - truth)) + penalty * penalised

    with _POOLS.limit(limits=1):  # Threads only slow down products of single vectors.
        return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-6).x
