"""Settling a run before it starts: its options are checked, and its data and splits are fixed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.schemes.scheme import ARMS, NO_CONTEXT, Arm
from cctk.training import lessons
from cctk.training.examples import (
    LABEL_COLUMNS,
    SCORE_COLUMNS,
    feature_columns,
    fingerprint,
    for_training,
    judging_arm,
    scores,
    too_unsure,
)
from cctk.training.options import describe_lessons, learns_from_an_arm, settled
from cctk.training.splits import MIN_PER_CLASS, TEST, TRAIN, VALIDATION, split

_FOLD = "fold_"
_EXTRA = "extra_"


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    examples: pd.DataFrame
    parts: pd.DataFrame
    """Each example's part, in one column a fold."""
    extra: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The comments of its lessons, as `lessons` describes."""

    @classmethod
    def from_snapshot(
        cls, config: RunConfig, snapshot: pd.DataFrame, texts: pd.DataFrame
    ) -> "Plan":
        """`texts` has `text` and `parent` by `comment_id`. The lessons stay without texts."""
        extra = snapshot.filter(regex=f"^{_EXTRA}").dropna(how="all")
        extra.columns = extra.columns.str.removeprefix(_EXTRA)
        examples = without_lessons(snapshot).join(texts, on="comment_id")
        folds = {f"{_FOLD}{fold}": fold for fold in range(1, config.folds + 1)}
        parts = examples[list(folds)].rename(columns=folds)
        return cls(config, examples.drop(columns=list(folds)), parts, extra)

    @property
    def snapshot(self) -> pd.DataFrame:
        """The labels and splits, which are stored with the run. Texts are read again."""
        score = [self.config.model] if self.config.model in self.examples else []
        entry = registry.find(self.config.model)
        features = feature_columns(self.examples) if entry and entry.learns_features else []
        kept = ["comment_id", *LABEL_COLUMNS, *SCORE_COLUMNS, *score, *features]
        own = self.examples.filter(kept).join(self.parts.add_prefix(_FOLD))
        if self.extra.empty:
            return own
        extra = self.extra.drop(columns="text", errors="ignore").add_prefix(_EXTRA)
        return pd.concat([own, extra], ignore_index=True)

    @cached_property
    def judged_on(self) -> Arm:
        return judging_arm(self.examples)

    @property
    def left_out(self) -> int:
        return int(too_unsure(self.examples, self.config).sum())

    @property
    def data_fingerprint(self) -> str:
        """Covers both arms and no imported score, so every run of one moment has the same."""
        columns = ["comment_id", "text", "parent", *LABEL_COLUMNS]
        return fingerprint(self.examples[columns].round(9))

    @property
    def splits_fingerprint(self) -> str:
        return fingerprint(self.parts.assign(comment_id=self.examples["comment_id"]))

    def record(self, fold: int, predictions: pd.Series, levels: pd.Series | None) -> pd.DataFrame:
        """A fold's predictions, indexed as the examples are, with what they are judged against."""
        rows = self.examples.loc[predictions.index]
        return rows[["comment_id", "switch", "shift"]].assign(
            part=self.parts[fold],
            label=rows[f"label_{self.judged_on}"].astype(int),
            compared=rows[[f"label_{arm}" for arm in ARMS]].notna().all(axis=1),
            prediction=predictions,
            level=rows[f"level_{self.judged_on}"],
            predicted_level=float("nan") if levels is None else levels,
        )

    def record_probe(self, probe: pd.DataFrame) -> pd.DataFrame:
        """A fold's probe by `comment_id`, with the score that it is judged against."""
        rows = self.examples.loc[probe.index]
        return probe.assign(score=scores(rows, self.judged_on)).set_axis(rows["comment_id"])


def without_lessons(snapshot: pd.DataFrame) -> pd.DataFrame:
    """Only the study's own labels and splits."""
    extra = snapshot.filter(regex=f"^{_EXTRA}")
    return snapshot.drop(columns=extra.columns)[extra.isna().all(axis=1)]


def make_plans(
    examples: pd.DataFrame,
    configs: list[RunConfig],
    read: Callable[[RunConfig], list[lessons.Material]] = lambda config: [],
) -> list[Plan]:
    """A plan for each distinct configuration, or the reason why one of them cannot run.

    `read` gives what a configuration also learns from.
    """
    arm = judging_arm(examples)
    settled_configs = [settled(config) for config in configs]
    # Where the arm plays no part, its two runs would be the same one.
    distinct = dict.fromkeys(
        config if learns_from_an_arm(config) else replace(config, labels=arm)
        for config in settled_configs
    )
    keys = {config: (config.folds, config.seed, config.keep_together) for config in distinct}
    splits = {key: split(examples, *key) for key in set(keys.values())}
    plans = [Plan(config, examples, splits[key]) for config, key in keys.items()]
    for plan in plans:
        _check_data(plan)
    return [_with_lessons(plan, read(plan.config)) for plan in plans]


def notes(plans: list[Plan]) -> list[str]:
    """What the researcher should know about these runs before they start."""
    said = []
    for plan in plans:
        if plan.judged_on == NO_CONTEXT:
            said.append("This study has no context labels, so runs are judged on no-context ones.")
        if plan.left_out:
            said.append(
                f"Probability training leaves out the {plan.left_out:,} comments with an unsure "
                f"{plan.config.labels.replace('_', '-')} rating. Validation and test keep them."
            )
        if plan.config.lessons:
            said.append(f"Training also uses {describe_lessons(plan.config, named=True)}")
        if plan.config.server:
            said.append(f"Comments will leave this machine: they are sent to {plan.config.server}.")
    return list(dict.fromkeys(said))


def _with_lessons(plan: Plan, materials: list[lessons.Material]) -> Plan:
    if not materials:
        return plan
    config, extra = lessons.settle(materials, plan.config, plan.examples, plan.parts)
    return replace(plan, config=config, extra=extra)


def _check_data(plan: Plan) -> None:
    config, examples = plan.config, plan.examples
    entry = registry.entry(config.model)
    if entry.reads_parent and not examples["parent"].ne("").any():
        raise InputError(
            f"{config.model} reads the parent, and no comment of this study has one. "
            f"Import the parents, or choose {registry.twin_of(config.model) or 'embed'}."
        )
    if config.goal.has_levels:
        _check_levels(plan)
    if entry.is_column:
        _check_score(plan)
    elif entry.both_arms or not config.goal.is_toxicity:
        _check_shifts(plan)
    elif entry.trained:
        _check_classes(plan)


def _check_score(plan: Plan) -> None:
    name, examples = plan.config.model, plan.examples
    if name not in examples:
        there = ", ".join(column for column in examples if column.startswith("score:"))
        advice = f"It has {there}." if there else f"Import one (--map {name}=COLUMN)."
        raise InputError(f"This study has no imported {name}. {advice}")
    values = examples.loc[examples[f"label_{plan.judged_on}"].notna(), name]
    if unusable := int((~values.between(0, 1)).sum()):
        raise InputError(
            f"{name} is missing or outside 0 to 1 for {unusable:,} of the {len(values):,} labelled "
            "comments, so it cannot be compared with other models. Import a score for each."
        )


def _check_levels(plan: Plan) -> None:
    has_level = plan.examples[f"level_{plan.judged_on}"].notna()
    if not (plan.parts[has_level] == VALIDATION).any().all():
        raise InputError(
            f"Only {has_level.sum():,} of this study's comments have a level, too few to judge a "
            "model by. Import or collect levels, or choose the target binary."
        )


def _check_shifts(plan: Plan) -> None:
    shifts = plan.examples["shift"]
    fewest = min(
        shifts[plan.parts[fold] == part].count()
        for fold in plan.parts
        for part in (TRAIN, VALIDATION, TEST)
    )
    if fewest < MIN_PER_CLASS or shifts.nunique() < 2:
        raise InputError(
            f"Predicting the shift needs comments rated in both arms: at least {MIN_PER_CLASS} in "
            f"each part of each fold, not all with the same shift. This study has "
            f"{shifts.count():,}, and {fewest:,} in its smallest part. Collect more ratings."
        )


def _check_classes(plan: Plan) -> None:
    config = plan.config
    usable = for_training(plan.examples, config)
    arm = config.labels.replace("_", "-")
    if usable.empty:
        raise InputError(
            f"This study has no {arm} {config.goal.needs}, which the {config.target} target needs. "
            "Choose other labels or another target, or collect ratings in that arm."
        )
    for fold in plan.parts:
        labels = usable["label"][plan.parts[fold] == TRAIN]
        if labels.nunique() < 2:
            raise InputError(
                f"The {arm} labels are too one-sided to train on. Each fold needs both classes, "
                f"and fold {fold} would have {labels.sum():,} toxic and {(1 - labels).sum():,} "
                "non-toxic comments. Choose the other labels, or collect more ratings."
            )
