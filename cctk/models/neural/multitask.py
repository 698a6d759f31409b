"""`multitask-bert`: one encoder, with a head for the level and one for each feature."""

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from cctk.models.base import FEATURE, Grades, LevelModel
from cctk.models.config import RunConfig
from cctk.models.neural.bert import Bert
from cctk.models.neural.model import Source
from cctk.models.neural.objective import Objective


class LevelAndFeatures(Objective):
    """Cross-entropy of the level, plus the mean of that of the features that a comment has marked.

    The best epoch has the lowest cross-entropy of the level. CEM would stay flat for as long as
    every comment is given the commonest level, and stop the training there.
    """

    higher_is_better = False

    def __init__(self, config: RunConfig, features: list[str]) -> None:
        self._config, self._features = config, features
        self._width = len(config.levels)
        self._toxic = torch.from_numpy(np.isin(config.levels, config.toxic_levels))
        self.outputs = self._width + len(features)

    def start(self, output: nn.Linear, train: pd.DataFrame) -> None:
        """Each head starts at the smoothed shares of its classes."""
        counts = np.bincount(self._positions(train), minlength=self._width) + 0.5
        if self._config.class_weighting:
            counts = np.where(counts > 1, counts.max(), counts)
        marks = train[self._features]
        odds = (marks.sum() + 0.5) / (marks.count() - marks.sum() + 0.5)
        with torch.no_grad():
            output.bias.copy_(torch.tensor([*counts / counts.sum(), *odds]).log())

    def truths(self, comments: pd.DataFrame) -> NDArray[np.float32]:
        """The level's position, the comment's weight, and each feature: 1, 0 or NaN."""
        positions, weights = self._positions(comments), np.ones(len(comments))
        if self._config.class_weighting:
            weights = 1 / np.bincount(positions)[positions]
        columns = [positions, weights / weights.mean(), comments[self._features]]
        return np.column_stack(columns).astype(np.float32)

    def losses(self, outputs: Tensor, truths: Tensor) -> Tensor:
        level = functional.cross_entropy(
            outputs[:, : self._width], truths[:, 0].long(), reduction="none"
        )
        marks = truths[:, 2:]
        known = (~marks.isnan()).float()
        features = functional.binary_cross_entropy_with_logits(
            outputs[:, self._width :], marks.nan_to_num(), known, reduction="none"
        )
        return truths[:, 1] * level + features.sum(1) / known.sum(1).clamp(min=1)

    def probabilities(self, outputs: Tensor) -> Tensor:
        return outputs[:, : self._width].softmax(1)[:, self._toxic].sum(1).clamp(max=1)

    def measure(self, outputs: Tensor, validation: pd.DataFrame) -> float:
        truths = torch.from_numpy(self.truths(validation))
        truths[:, 2:] = torch.nan
        return self.losses(outputs, truths).mean().item()

    def grades(self, outputs: Tensor) -> Grades:
        """The likeliest level on the likelier side, so that level and probability agree."""
        probabilities = self.probabilities(outputs)
        other_side = self._toxic != (probabilities >= 0.5)[:, None]
        best = outputs[:, : self._width].masked_fill(other_side, -torch.inf).argmax(1)
        return Grades(probabilities.numpy(), np.array(self._config.levels)[best.numpy()])

    def _positions(self, comments: pd.DataFrame) -> NDArray[np.intp]:
        return np.searchsorted(self._config.levels, comments["truth"])


class MultitaskBert(LevelModel, Bert):
    def choose_source(self, train: pd.DataFrame) -> Source:
        marked = [c for c in train if c.startswith(FEATURE) and train[c].notna().any()]
        return super().choose_source(train) | {"features": marked}

    def objective(self) -> LevelAndFeatures:
        return LevelAndFeatures(self.config, self.source["features"])

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        super().fit(train, validation.dropna(subset="truth"))

    def grade(self, comments: pd.DataFrame) -> Grades:
        return self.objective().grades(self.outputs(comments).double())
