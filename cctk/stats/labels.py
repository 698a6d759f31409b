"""From ratings to scores, distributions and labels.

A comment with no rating has no score and no label: NaN here, and an empty cell wherever shown.
"""

import numpy as np
from numpy.typing import NDArray

from cctk.schemes.scheme import MEANINGS, Scheme

CodeCounts = NDArray[np.int64]
"""One row a comment, one column a raw code in the scheme's order: how many ratings gave it."""

Floats = NDArray[np.float64]

_ROUNDING = 1e-9  # Normalised values such as 1/3 must not turn a tie into a majority.


def count_codes(
    rows: NDArray[np.int64], codes: NDArray[np.int64], comments: int, scheme: Scheme
) -> CodeCounts:
    """Count ratings, each given as its comment's row and its raw code."""
    width = len(scheme.codes)
    cells = rows * width + np.searchsorted(scheme.raw_codes, codes)
    return np.bincount(cells, minlength=comments * width).reshape(comments, width)


def scores(counts: CodeCounts, scheme: Scheme) -> Floats:
    """Each comment's mean normalised rating."""
    return _shares(counts) @ np.array([code.normalised for code in scheme.codes])


def distributions(counts: CodeCounts, scheme: Scheme) -> Floats:
    """Each comment's shares of non-toxic, unsure and toxic ratings."""
    means = np.array([[code.meaning == meaning for meaning in MEANINGS] for code in scheme.codes])
    return _shares(counts @ means.astype(np.int64))


def levels(counts: CodeCounts, scheme: Scheme) -> Floats:
    """Each comment's median code, the lower on a tie."""
    return _where_rated(counts, np.array(scheme.raw_codes)[_median_column(counts)])


def labels(counts: CodeCounts, scheme: Scheme) -> Floats:
    """1 for a toxic comment and 0 for another, by the scheme's rule. A tie is non-toxic."""
    if scheme.label_rule == "median":
        return _where_rated(counts, toxic_columns(scheme)[_median_column(counts)])
    return _where_rated(counts, scores(counts, scheme) > 0.5 + _ROUNDING)


def ties(counts: CodeCounts, scheme: Scheme) -> NDArray[np.bool_]:
    """The comments that are non-toxic only because a tie is."""
    if scheme.label_rule == "median":
        total = counts.sum(axis=1)
        return (total > 0) & (2 * counts[:, toxic_columns(scheme)].sum(axis=1) == total)
    return np.abs(scores(counts, scheme) - 0.5) <= _ROUNDING


def toxic_columns(scheme: Scheme) -> NDArray[np.bool_]:
    """Which columns of `CodeCounts` are toxic codes."""
    return np.isin(scheme.raw_codes, scheme.toxic_codes)


def _median_column(counts: CodeCounts) -> NDArray[np.intp]:
    return np.argmax(2 * counts.cumsum(axis=1) >= counts.sum(axis=1, keepdims=True), axis=1)


def _shares(counts: CodeCounts) -> Floats:
    total = counts.sum(axis=1, keepdims=True)
    return np.divide(counts, total, out=np.full(counts.shape, np.nan), where=total > 0)


def _where_rated(counts: CodeCounts, values: NDArray[np.generic]) -> Floats:
    return np.where(counts.sum(axis=1) > 0, values.astype(np.float64), np.nan)
