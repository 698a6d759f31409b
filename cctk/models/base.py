"""The interface that every model implements.

Comments reach a model as a DataFrame with the columns `text`, `parent` (empty where there is
none) and any `score:NAME`. For `fit` they also carry `truth`, the value to learn, and `label`,
the binary class that early stopping and tuning are judged on. A model of features also gets
`feature:NAME`: 1, 0 or NaN. One that learns from both arms gets the columns of `BOTH_ARMS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.models.config import RunConfig

FEATURE = "feature:"
BOTH_ARMS = ("score_no_context", "shift")

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Progress:
    """How far one fit has come. The losses and `validation` arrive at the end of an epoch."""

    fraction: float
    stage: str
    epoch: int | None = None
    train_loss: float | None = None
    validation_loss: float | None = None
    validation: float | None = None

    def curve_point(self) -> dict[str, float | None]:
        """The epoch's figures as JSON, which has no NaN."""
        names = ("epoch", "train_loss", "validation_loss", "validation")
        values = {name: getattr(self, name) for name in names}
        return {k: None if v is None or not np.isfinite(v) else float(v) for k, v in values.items()}


@dataclass(frozen=True)
class Runtime:
    """What a model needs from the machine it runs on. None of it is saved with the model."""

    device: str = "cpu"
    cache: Path | None = None
    """A folder for results that are worth keeping between fits, or None to keep nothing."""
    report: Callable[[Progress], None] = lambda progress: None
    """Call it every second or so. It raises to cancel the fit."""
    api_key: str = field(default="", repr=False)
    """For a model that calls a server."""


class Model(ABC):
    """One classifier under one configuration. `config.seed` is the fold's own."""

    lessons: Sequence[pd.DataFrame] = ()
    """More for `fit` to learn from, if the model takes lessons: tables of `text` and `truth`."""

    def __init__(self, config: RunConfig, runtime: Runtime) -> None:
        self.config = config
        self.runtime = runtime

    @abstractmethod
    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        """Learn from `train`. Every choice (epoch, penalty, layer) is made on `validation`."""

    @abstractmethod
    def predict(self, comments: pd.DataFrame) -> Floats:
        """Each comment's probability of being toxic, from 0 to 1."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `fit` learned into an existing folder, as safetensors and JSON only."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read what `save` wrote, in place of fitting."""

    def prepare_to_serve(self) -> None:  # noqa: B027
        """Get faster at predicting, in a process that will never train."""


class AdditiveModel(Model):
    """Its margin is a term of the comment plus one of the parent, so swaps cost it no passes."""

    @abstractmethod
    def margins(self, comments: pd.DataFrame) -> Floats: ...

    def link(self, margins: Floats) -> Floats:
        """From margins to probabilities."""
        from scipy.special import expit  # Every command imports this module.

        return expit(margins)

    def predict(self, comments: pd.DataFrame) -> Floats:
        return self.link(self.margins(comments))


class Grades(NamedTuple):
    """A probability is 0.5 or more where the level is a toxic one."""

    probabilities: Floats
    levels: NDArray[np.int64]


class LevelModel(Model):
    """A model whose `truth` is one of `config.levels`."""

    @abstractmethod
    def grade(self, comments: pd.DataFrame) -> Grades: ...

    def predict(self, comments: pd.DataFrame) -> Floats:
        return self.grade(comments).probabilities


def join(parent: str, text: str) -> str:
    """A parent and its comment as one text."""
    return f"{parent} {text}" if parent else text


class ReadyModel(Model):
    """A model that is used as it is: there is nothing to learn, save or load."""

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        return

    def save(self, folder: Path) -> None:
        return

    def load(self, folder: Path) -> None:
        return


def comment_weights(truth: Floats, class_weighting: bool) -> Floats:
    """Weights with a mean of 1. Class weighting gives both classes the same total weight."""
    if not class_weighting:
        return np.ones(len(truth))
    toxic = truth.mean()
    return (truth / toxic + (1 - truth) / (1 - toxic)) / 2
