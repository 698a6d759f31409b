"""Ridge regression, solved exactly for many penalties at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.special import expit, logit

from cctk.models.base import Floats

PENALTIES = np.array([300, 100, 30, 10, 3, 1, 0.3, 0.1])
"""For each standardised feature. The strongest comes first, so that it wins a tie."""

Features = NDArray[np.floating]

_TINY = 1e-12
_LEAST_SLOPE = 0.01


@dataclass(frozen=True)
class RidgePath:
    """One column a penalty, each scaled so that its `left_out` margins have unit spread."""

    coefficients: Floats
    intercepts: Floats
    left_out: Floats
    """Each scored comment's margin from the model that was fitted without it."""


def ridge_path(
    features: Features,
    truth: Floats,
    weights: Floats,
    scored: tuple[Features, NDArray[np.intp]] | None = None,
) -> RidgePath:
    """It scores the training comments, or else `scored`: other comments' features, and each one's
    row among the training comments, or -1. Only a comment with a row has to be left out.
    """
    others, rows = scored or (features, np.arange(len(truth)))
    x = features.astype(np.float64)
    x -= (mean := x.mean(axis=0))
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    spread[spread < 1e-5] = np.inf  # What is constant but for rounding must stay so.
    centre, root = mean + weights @ x / weights.sum(), np.sqrt(weights)
    if np.ptp(weights) or weights[0] != 1:
        x = (x + (mean - centre)) * root[:, None]
    y = truth - np.average(truth, weights=weights)
    variances, directions = np.linalg.eigh(x.T @ x / np.outer(spread, spread))
    directions /= spread[:, None]
    shrinkage = 1 / (variances[:, None] + PENALTIES * features.shape[1])
    coefficients = directions @ (shrinkage * ((y * root) @ x @ directions)[:, None])
    left_out = others @ coefficients - centre @ coefficients
    seen = rows[rows >= 0]
    rotated = (x if scored is None else x[seen]) @ directions
    leverage = np.square(rotated, out=rotated) @ shrinkage
    left_out[rows >= 0] = (left_out[rows >= 0] - leverage * y[seen, None]) / (1 - leverage)
    scale = left_out.std(axis=0) + _TINY
    return RidgePath(coefficients / scale, -centre @ coefficients / scale, left_out / scale)


def line(margins: Floats, truth: Floats) -> tuple[float, float]:
    """The slope and bias of least squares. The slope is positive, so the order of margins stays."""
    slope = max(np.cov(margins, truth)[0, 1] / (margins.var(ddof=1) + _TINY), _LEAST_SLOPE**2)
    return float(slope), float(truth.mean() - slope * margins.mean())


def calibration(margins: Floats, truth: Floats, weights: Floats) -> tuple[Floats, float]:
    """The slopes and bias that make `expit(margins @ slopes + bias)` a probability (Platt scaling).

    No slope is negative and the first is positive, so the order of one column of margins stays. A
    weak penalty keeps them finite.
    """

    def objective(line: Floats) -> tuple[float, Floats]:
        slopes, logits = line[:-1], margins @ line[:-1] + line[-1]
        errors = weights * (expit(logits) - truth)
        loss = weights @ (np.logaddexp(0, logits) - truth * logits) + slopes @ slopes / 4
        return loss, np.append(errors @ margins + slopes / 2, errors.sum())

    least = [_LEAST_SLOPE, *[0.0] * (margins.shape[1] - 1)]
    start = [*least, logit(np.average(truth, weights=weights).clip(0.001, 0.999))]
    bounds = [(low, None) for low in (*least, None)]
    found = optimize.minimize(objective, start, jac=True, bounds=bounds).x
    return found[:-1], float(found[-1])
