"""Several classifiers' probabilities as one, by weights that few toxic comments can support."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from cctk.stats.labels import Floats

PRIOR_SD = 0.25
"""How far a weight is expected to lie from the mean weight, in log-odds a standard deviation."""

_EDGE = 1e-5
_LEAST_WEIGHT = 1e-3
"""Above 0, so that classifiers that all fail on these comments are averaged and not dropped."""
_LEAST_SD = 1e-6


@dataclass(frozen=True)
class Pool:
    intercept: float
    slopes: list[float]
    """On each classifier's own log-odds."""
    shares: list[float]
    """Of the weight on standardised log-odds. A classifier that never varied has none."""

    def predict(self, probabilities: Floats) -> Floats:
        """From a row a comment and a column a classifier."""
        return expit(self.intercept + _log_odds(probabilities) @ self.slopes)


def fit(probabilities: Floats, labels: Floats) -> Pool:
    """A logistic regression on standardised log-odds, its weights positive and shrunk to equal.

    The labels are softened as Platt does, which keeps the fit finite where the classes separate.
    """
    odds = _log_odds(probabilities)
    means, spreads = odds.mean(axis=0), odds.std(axis=0)
    varies = spreads > _LEAST_SD
    standard = (odds - means)[:, varies] / spreads[varies]
    toxic, count = labels.sum(), int(varies.sum())
    truth = np.where(labels == 1, (toxic + 1) / (toxic + 2), 1 / (len(labels) - toxic + 2))

    def loss(values: Floats) -> tuple[float, Floats]:
        weights = values[1:]
        margins = values[0] + standard @ weights
        apart = (weights - weights.sum() / max(count, 1)) / PRIOR_SD
        errors = expit(margins) - truth
        gradient = np.r_[errors.sum(), errors @ standard + apart / PRIOR_SD]
        return (np.logaddexp(0, margins) - truth * margins).sum() + apart @ apart / 2, gradient

    start = np.r_[logit(truth.mean()), np.full(count, _LEAST_WEIGHT)]
    bounds = [(None, None), *[(_LEAST_WEIGHT, None)] * count]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = np.zeros(len(varies))
    weights[varies] = found[1:]
    slopes, shares = weights / np.maximum(spreads, _LEAST_SD), weights / (weights.sum() or 1)
    return Pool(float(found[0] - slopes @ means), slopes.tolist(), shares.tolist())


def _log_odds(probabilities: Floats) -> Floats:
    return logit(np.clip(probabilities, _EDGE, 1 - _EDGE))
