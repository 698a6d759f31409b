"""How much each training comment counts in a linear model's loss."""

import numpy as np
from numpy.typing import NDArray


def comment_weights(truth: NDArray[np.float64], class_weighting: bool) -> NDArray[np.float64]:
    """Weights with a mean of 1. Class weighting gives both classes the same total weight."""
    if not class_weighting:
        return np.ones(len(truth))
    toxic = truth.mean()
    return (truth / toxic + (1 - truth) / (1 - toxic)) / 2
