"""Ridge regression, solved exactly for many penalties at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.special import expit, logit

from cctk.models.base import Floats

PENALTIES = np.array([300, 100, 30, 10, 3, 1, 0.3, 0.1])
"""For each standardised feature. The strongest comes first, so that it wins a tie."""

_TINY = 1e-12
_LEAST_SLOPE = 0.01


@dataclass(frozen=True)
class RidgePath:
    """One column a penalty, each scaled so that its `left_out` margins have unit spread."""

    coefficients: Floats
    intercepts: Floats
    left_out: Floats
    """Each training comment's margin from the model that was fitted without it."""


def ridge_path(features: NDArray[np.floating], truth: Floats, weights: Floats) -> RidgePath:
    centre = np.average(features, axis=0, weights=weights)
    spread = features.std(axis=0, dtype=np.float64)
    spread[spread < 1e-5] = np.inf  # What is constant but for rounding must stay so.
    root = np.sqrt(weights)[:, None]
    x = (features - centre) / spread * root
    y = (truth - np.average(truth, weights=weights))[:, None] * root
    variances, directions = np.linalg.eigh(x.T @ x)
    rotated = x @ directions
    shrinkage = 1 / (variances[:, None] + PENALTIES * features.shape[1])
    solutions = shrinkage * (rotated.T @ y)
    leverage = rotated**2 @ shrinkage
    left_out = (rotated @ solutions - leverage * y) / (1 - leverage) / root
    scale = left_out.std(axis=0) + _TINY
    coefficients = directions @ solutions / spread[:, None] / scale
    return RidgePath(coefficients, -centre @ coefficients, left_out / scale)


def line(margins: Floats, truth: Floats) -> tuple[float, float]:
    """The slope and bias of least squares. The slope is positive, so the order of margins stays."""
    slope = max(np.cov(margins, truth)[0, 1] / (margins.var(ddof=1) + _TINY), _LEAST_SLOPE**2)
    return float(slope), float(truth.mean() - slope * margins.mean())


def calibration(margins: Floats, truth: Floats, weights: Floats) -> tuple[float, float]:
    """The slope and bias that make `expit(slope * margin + bias)` a probability (Platt scaling).

    The slope is positive, so the order of margins stays; a weak penalty keeps it finite.
    """

    def objective(line: Floats) -> tuple[float, Floats]:
        logits = line[0] * margins + line[1]
        errors = weights * (expit(logits) - truth)
        loss = weights @ (np.logaddexp(0, logits) - truth * logits) + line[0] ** 2 / 4
        return loss, np.array([errors @ margins + line[0] / 2, errors.sum()])

    start = [_LEAST_SLOPE, logit(np.average(truth, weights=weights).clip(0.001, 0.999))]
    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, bias = optimize.minimize(objective, start, jac=True, bounds=bounds).x
    return float(slope), float(bias)
