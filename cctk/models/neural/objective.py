"""What a network learns: its head's start, its loss, and the figure that picks the best epoch."""

import math
from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, mean_squared_error, roc_auc_score
from torch import Tensor, nn
from torch.nn import functional

from cctk.models.base import comment_weights
from cctk.models.config import RunConfig

_MEASURES = {"roc_auc": roc_auc_score, "pr_auc": average_precision_score}
_EPSILON = 1e-7


class Objective(ABC):
    """All that the training loop knows of a task."""

    outputs = 1
    """How many numbers the head gives for each comment."""
    higher_is_better = True
    """Whether the best epoch is the one with the highest `measure`."""

    @abstractmethod
    def start(self, output: nn.Linear, train: pd.DataFrame) -> None:
        """Set the head's last layer before training."""

    @abstractmethod
    def truths(self, comments: pd.DataFrame) -> NDArray[np.float32]:
        """One row a comment, holding whatever `losses` needs."""

    @abstractmethod
    def losses(self, outputs: Tensor, truths: Tensor) -> Tensor:
        """One loss a comment."""

    @abstractmethod
    def probabilities(self, outputs: Tensor) -> Tensor:
        """Each comment's probability of being toxic."""

    @abstractmethod
    def measure(self, outputs: Tensor, validation: pd.DataFrame) -> float:
        """The figure that early stopping watches."""


class Toxicity(Objective):
    """A binary label or a share of toxic ratings, under any of the five losses and outputs."""

    def __init__(self, config: RunConfig, bias_start: bool = True) -> None:
        self._config = config
        self._bias_start = bias_start
        self._stop_on = config.stop_on or config.goal.stop_on
        self.higher_is_better = self._stop_on != "mse"

    def start(self, output: nn.Linear, train: pd.DataFrame) -> None:
        """Start at the toxic share, which for a sigmoid is a bias of log(T/N).

        Weighted classes count alike, so their share is a half.
        """
        share = 0.5
        if self._bias_start and not self._config.class_weighting:
            share = float(np.clip(train["label"].mean(), _EPSILON, 1 - _EPSILON))
        sigmoid = self._config.output == "sigmoid"
        nn.init.constant_(output.bias, math.log(share / (1 - share)) if sigmoid else share)
        if self._config.output == "capped_relu":
            # Random weights can put every comment past a cap, where there is no gradient.
            nn.init.zeros_(output.weight)

    def truths(self, comments: pd.DataFrame) -> NDArray[np.float32]:
        """The value to learn, and the comment's weight. Weights average 1."""
        weights = comment_weights(comments["label"].to_numpy(float), self._config.class_weighting)
        return np.column_stack([comments["truth"], weights]).astype(np.float32)

    def losses(self, outputs: Tensor, truths: Tensor) -> Tensor:
        raw, (truth, weight) = outputs[:, 0], truths.unbind(1)
        if self._config.loss == "mse":
            given = raw if self._config.output == "linear" else self.probabilities(outputs)
            return weight * (given - truth) ** 2
        logits = raw if self._config.output == "sigmoid" else torch.logit(raw, _EPSILON)
        return functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none")

    def probabilities(self, outputs: Tensor) -> Tensor:
        raw = outputs[:, 0]
        return raw.sigmoid() if self._config.output == "sigmoid" else raw.clamp(0, 1)

    def measure(self, outputs: Tensor, validation: pd.DataFrame) -> float:
        probabilities = self.probabilities(outputs.double()).numpy()
        if self._stop_on == "mse":
            return float(mean_squared_error(validation["truth"], probabilities))
        return float(_MEASURES[self._stop_on](validation["label"], probabilities))
