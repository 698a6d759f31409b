"""The table that runs learn from, and what a run's configuration takes from it.

Examples have one row a labelled comment, in order of `comment_id`: `comment_id, text, parent`;
for each arm `label_ARM`, `level_ARM`, `score_ARM`, the shares `toxic_ARM` and `unsure_ARM`, and any
`ARM:feature:NAME`; `shift`, `switch`; any `score:NAME`; and where a run is to keep them together,
its `thread` and `article`. A number that a comment does not have is NaN.
"""

import hashlib
import json
from collections.abc import Iterable

import pandas as pd

from cctk.models import registry
from cctk.models.base import BOTH_ARMS, FEATURE
from cctk.models.config import RunConfig
from cctk.models.goals import Goal
from cctk.models.placeholders import prepared
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm

THREAD_CHARACTERS = 20_000
"""More than any model reads."""

LABEL_COLUMNS = [
    *(f"{name}_{arm}" for arm in ARMS for name in ("label", "level", "toxic", "unsure")),
    "shift",
    "switch",
]
SCORE_COLUMNS = [f"score_{arm}" for arm in ARMS]
"""Apart from the labels, since runs of earlier releases and fingerprints are without them."""


def judging_arm(examples: pd.DataFrame) -> Arm:
    """The arm whose labels validation and test use: context, unless the study has none."""
    return CONTEXT if examples[f"label_{CONTEXT}"].notna().any() else NO_CONTEXT


def truths(examples: pd.DataFrame, goal: Goal, arm: Arm) -> pd.Series:
    """What there is to learn of each comment: its level, or else a number from 0 to 1."""
    values = examples[goal.column.format(arm=arm)]
    return values if goal.is_toxicity else (values + 1) / 2


def scores(examples: pd.DataFrame, arm: Arm) -> pd.Series:
    """Each comment's score, or its label where it has no ratings.

    A run of an earlier release kept only the shares. They give the score of the scheme `cctk`.
    """
    from_shares = examples[f"toxic_{arm}"] + examples[f"unsure_{arm}"] / 2
    return examples.get(f"score_{arm}", from_shares).fillna(examples[f"label_{arm}"])


def feature_columns(examples: pd.DataFrame, arms: Iterable[Arm] = ARMS) -> list[str]:
    prefixes = tuple(f"{arm}:{FEATURE}" for arm in arms)
    return [column for column in examples if column.startswith(prefixes)]


def thread_text(ancestors: Iterable[str]) -> str:
    """Ancestors, nearest first, as one text. Models cut a text's end, so the nearest are kept."""
    kept, length = [], 0
    for text in ancestors:
        kept.append(text)
        if (length := length + len(text) + 1) > THREAD_CHARACTERS:
            break
    return "\n".join(kept)


def too_unsure(examples: pd.DataFrame, config: RunConfig) -> pd.Series:
    """The comments that probability training leaves out, for having an unsure rating."""
    return (examples[f"unsure_{config.labels}"] > 0) & config.goal.is_share


def for_training(examples: pd.DataFrame, config: RunConfig) -> pd.DataFrame:
    truth = truths(examples, config.goal, config.labels)
    label = examples[f"label_{config.labels}"]
    if config.goal.has_levels:
        label = truth.isin(config.toxic_levels)
    table = examples.assign(truth=truth, label=label)
    usable = truth.notna() & ~too_unsure(examples, config)
    usable &= examples[_of_both_arms(config)].notna().all(axis=1)
    return _model_columns(table[usable], config, config.labels)


def for_judging(examples: pd.DataFrame, config: RunConfig, arm: Arm) -> pd.DataFrame:
    """Validation or test comments, by the judging arm.

    A comment with a label and no ratings has that label as its share of toxic ratings. One with a
    label and no level is kept, and its truth is NaN.
    """
    label = examples[f"label_{arm}"]
    truth = truths(examples, config.goal, arm)
    if config.goal.is_share:
        truth = truth.fillna(label)
    judged = (label if config.goal.is_toxicity else truth).notna()
    return _model_columns(examples.assign(truth=truth, label=label)[judged], config, arm)


def fingerprint(table: pd.DataFrame) -> str:
    """Equal for tables with the same values, on any machine and in any release."""
    columns = [table[column].tolist() for column in table]
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()[:16]


def _of_both_arms(config: RunConfig) -> list[str]:
    entry = registry.find(config.model)
    return list(BOTH_ARMS) if entry and entry.both_arms else []


def _model_columns(table: pd.DataFrame, config: RunConfig, arm: Arm) -> pd.DataFrame:
    scores = [column for column in table if column.startswith("score:")]
    features = {column: column.partition(":")[2] for column in feature_columns(table, [arm])}
    kept = table[["text", "parent", *scores, *features, *_of_both_arms(config), "truth", "label"]]
    return prepared(kept.rename(columns=features).astype({"label": int}), config)
