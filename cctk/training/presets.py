"""Ready-made sets of runs."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.config import Loss, Output, RunConfig
from cctk.models.goals import BINARY, LEVEL, PROBABILITY, Goal
from cctk.schemes.scheme import ARMS
from cctk.training.examples import judging_arm

_THESIS_MODELS = ("bilstm", "bert", "ca-sep-bert", "ca-conc-bert")
_LOSSES: tuple[tuple[Loss, Output], ...] = (
    ("mse", "linear"),
    ("mse", "capped_relu"),
    ("bce", "capped_relu"),
    ("mse", "sigmoid"),
    ("bce", "sigmoid"),
)


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    _make: Callable[[pd.DataFrame], list[RunConfig]]

    def configs(self, examples: pd.DataFrame) -> list[RunConfig]:
        """Its runs, less those that need an arm or parents that the study does not have."""
        has_parents = examples["parent"].ne("").any()
        return [
            config
            for config in self._make(examples)
            if config.labels == judging_arm(examples)
            or examples[f"label_{config.labels}"].notna().any()
            if has_parents or not registry.entry(config.model).reads_parent
        ]


def _quick(examples: pd.DataFrame) -> list[RunConfig]:
    arm = judging_arm(examples)
    judged = examples[examples[f"label_{arm}"].notna()]
    scores = [c for c in judged if c.startswith("score:") and judged[c].between(0, 1).all()]
    return [
        *(RunConfig("embed", labels) for labels in ARMS),
        *(RunConfig(model, arm) for model in ("ca-embed", "tfidf", *scores)),
    ]


def _best(examples: pd.DataFrame) -> list[RunConfig]:
    model = "ca-blend" if examples["parent"].ne("").any() else "blend"
    return [RunConfig(model, judging_arm(examples))]


def _fast(examples: pd.DataFrame) -> list[RunConfig]:
    return [RunConfig("embed", judging_arm(examples), encoder=registry.E5, deep=True)]


def _grid(goal: Goal) -> list[RunConfig]:
    return [RunConfig(model, arm, goal.name) for model in _THESIS_MODELS for arm in ARMS]


def _losses(examples: pd.DataFrame) -> list[RunConfig]:
    arm = judging_arm(examples)
    return [RunConfig("bert", arm, PROBABILITY.name, loss=a, output=b) for a, b in _LOSSES]


def _levels(examples: pd.DataFrame) -> list[RunConfig]:
    arm = judging_arm(examples)
    return [RunConfig(model, arm, LEVEL.name) for model in ("random", "bow", "chain-bow")]


PRESETS = {
    "quick": Preset(
        "Quick look",
        "A small model trained on labels given with context and on labels given without, the same "
        "model reading the parent, a model of word counts, and any imported scores.",
        _quick,
    ),
    "best": Preset(
        "Best recipe",
        "Four pretrained encoders read the comment and its parent, and their predictions are "
        "averaged. It suits a study of any size.",
        _best,
    ),
    "fast": Preset(
        "Fast recipe",
        "The smallest of the best recipe's encoders reads the comment, in English. It gains from "
        "other studies and teachers.",
        _fast,
    ),
    "binary-grid": Preset(
        "Binary grid",
        "The thesis's BiLSTM, BERT and two BERTs that read the parent, on each arm's labels.",
        lambda _: _grid(BINARY),
    ),
    "probability-grid": Preset(
        "Probability grid",
        "The same four models, on each arm's share of toxic ratings.",
        lambda _: _grid(PROBABILITY),
    ),
    "losses": Preset(
        "Five losses",
        "BERT on the share of toxic ratings, under the thesis's five pairs of loss and output.",
        _losses,
    ),
    "levels": Preset(
        "Levels",
        "Three quick baselines for a comment's level: chance, and two bags of words.",
        _levels,
    ),
}


def named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f'"{name}" is not a preset. Choose from {", ".join(PRESETS)}.')
    return PRESETS[name]
