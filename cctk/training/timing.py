"""How long runs will take, from fitting their own models to a sample of their own comments."""

import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cctk.models import registry
from cctk.models.base import Progress, Runtime
from cctk.models.config import RunConfig
from cctk.training.cost import PROBE_SHARE
from cctk.training.folds import fitted, make_task
from cctk.training.plans import Plan
from cctk.training.splits import HELD_OUT_SHARE

ENOUGH_SECONDS = 2.0
"""A sample grows until it takes this long, so that fixed costs are a small part of it."""


class Pace(NamedTuple):
    """Seconds for each comment of the study, and each that only its lessons have."""

    once: float
    """Work that is cached, for all folds and arms."""
    each: float
    """One epoch of one fold, or one fold of a model without epochs."""


def trial_of(plan: Plan) -> RunConfig | None:
    """What to time for this run. It is equal for runs that differ in nothing that sets the pace.

    A server is never timed: that would send it comments, and its rate limit is known.
    """
    if registry.entry(plan.config.model).sends_comments:
        return None
    in_one_arm = plan.examples["shift"].isna().any()
    arm = plan.config.labels if in_one_arm else plan.judged_on
    usual = RunConfig(plan.config.model, arm, folds=1, epochs=2, patience=2)
    names = ("labels", "folds", "seed", "epochs", "patience", "loss", "output", "lessons")
    return replace(plan.config, **{name: getattr(usual, name) for name in names})


def measure(plan: Plan, requested: str, report: Callable[[Progress], None]) -> Pace:
    """The pace of a trial's plan. A first, untimed fit downloads, loads and warms the model."""
    device = registry.device_for(plan.config.model, requested)
    size = 48 if registry.entry(plan.config.model).uses_torch else 600
    _fit(_sample(plan, size // 3), Runtime(device, None, report))
    while True:
        sample = _sample(plan, size)
        with tempfile.TemporaryDirectory() as cache:
            runtime = Runtime(device, Path(cache), report)
            seconds, epoch = _fit(sample, runtime)
            if seconds >= ENOUGH_SECONDS or size >= _size(plan):
                each = epoch or _fit(sample, runtime)[0]
                once = max(0.0, seconds - each * (plan.config.epochs if epoch else 1))
                return Pace(once / _size(sample), each / _size(sample))
        size = int(size * np.clip(1.5 * ENOUGH_SECONDS / seconds, 2, 16))


def forecast(plans: list[Plan], paces: Mapping[RunConfig, Pace]) -> tuple[float, float]:
    """Seconds for these runs if each stops as early as it can, and if none stops early."""
    cached: dict[RunConfig, float] = {}
    least = most = 0.0
    for plan in plans:
        config, count, entry = plan.config, _size(plan), registry.entry(plan.config.model)
        held_out = 1 - (1 - 2 * HELD_OUT_SHARE) ** config.folds
        if not (trial := trial_of(plan)):
            cached[config] = held_out * count / config.requests_per_second
            continue
        once, each = paces[trial]
        if not entry.trained:  # It reads what some fold holds out, and each test part twice more.
            once *= held_out / (2 * HELD_OUT_SHARE) + (config.folds if entry.reads_parent else 0)
        if entry.family == "neural" and entry.reads_parent:
            each *= 1 + PROBE_SHARE
        cached[trial] = once * count
        epochs = config.epochs if entry.family == "neural" else 1
        least += each * count * config.folds * min(epochs, config.patience + 1)
        most += each * count * config.folds * epochs
    for trial in list(cached):
        entry = registry.entry(trial.model)
        if entry.parent == "apart" and entry.twin:  # It has read the comments for its twin too.
            cached.pop(replace(trial, model=entry.twin), None)
    return least + sum(cached.values()), most + sum(cached.values())


def _fit(sample: Plan, runtime: Runtime) -> tuple[float, float | None]:
    """The seconds of a whole fold, and of its last epoch if it has any."""
    ends = []

    def report(progress: Progress) -> None:
        if progress.train_loss is not None:
            ends.append(time.perf_counter())
        runtime.report(progress)

    task, started = make_task(sample, 1, runtime.device), time.perf_counter()
    model = fitted(task, replace(runtime, report=report))
    model.predict(pd.concat([task.validation, task.test]))
    return time.perf_counter() - started, ends[-1] - ends[-2] if ends else None


def _sample(plan: Plan, size: int) -> Plan:
    """About `size` comments, of each part, class and lesson."""
    examples, extra, share = plan.examples, plan.extra, size / _size(plan)
    kinds = [plan.parts[1], examples[f"label_{plan.judged_on}"], examples["shift"].isna()]
    kept = _spread(examples["text"], kinds, share)
    if len(extra):
        new = _only_in_lessons(plan)
        texts = [*examples["text"][kept], *new[_spread(new, [extra["lesson"]], share)]]
        extra = extra[extra["text"].isin(texts)]
    return Plan(plan.config, examples.loc[kept], plan.parts.loc[kept], extra)


def _spread(texts: pd.Series, kinds: list[pd.Series], share: float) -> list[int]:
    """The index of this share of each kind of text, evenly spread from short to long."""
    kept = []
    for _, group in texts.str.len().sort_values(kind="stable").groupby(kinds, dropna=False):
        count = min(len(group), max(2, round(share * len(group))))
        kept += [*group.index[((np.arange(count) + 0.5) * len(group) / count).astype(int)]]
    return kept


def _size(plan: Plan) -> int:
    return len(plan.examples) + (len(_only_in_lessons(plan)) if len(plan.extra) else 0)


def _only_in_lessons(plan: Plan) -> pd.Series:
    texts = plan.extra["text"].drop_duplicates()
    return texts[~texts.isin(plan.examples["text"])]
