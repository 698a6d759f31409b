"""One fold of one run: a task in, predictions and model files out.

A task and its result hold all that they need, so a fold can run on a machine that has neither the
database nor the workspace.
"""

import platform
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cctk.errors import UnavailableError
from cctk.models import registry
from cctk.models.base import BOTH_ARMS, FEATURE, LevelModel, Model, Progress, Runtime
from cctk.models.config import RunConfig
from cctk.models.placeholders import prepared
from cctk.models.saved import save_model
from cctk.training import lessons, swaps
from cctk.training.examples import for_judging, for_training
from cctk.training.plans import Plan
from cctk.training.splits import TEST, TRAIN, VALIDATION

_LIBRARIES = ("cctk", "numpy", "pandas", "scipy", "sklearn", "torch", "transformers")


@dataclass(frozen=True)
class FoldTask:
    fold: int
    config: RunConfig
    """With the fold's own seed."""
    device: str
    """As requested, so that `auto` is settled where the fold runs."""
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    api_key: str = field(default="", repr=False)
    lessons: Sequence[pd.DataFrame] = ()


@dataclass(frozen=True)
class Fold:
    """A finished fold. The first is number 1."""

    fold: int
    trained_on: int
    seconds: float
    device: str
    hardware: str
    versions: Mapping[str, str]


@dataclass(frozen=True)
class FoldResult(Fold):
    predictions: pd.Series
    """For the validation and test comments, with the index that they had in the task."""
    files: dict[str, bytes]
    """The saved model, by paths inside its folder."""
    levels: pd.Series | None = None
    """For the goal of levels, beside `predictions`."""
    epochs: tuple[Progress, ...] = ()
    """The report that ended each epoch. Live reports from a cluster can be lost, or repeated."""
    probe: pd.DataFrame | None = None
    """For a model that reads the parent, what `swaps.probe` gives."""


def make_task(plan: Plan, fold: int, device: str, api_key: str = "") -> FoldTask:
    config, examples, parts, arm = plan.config, plan.examples, plan.parts[fold], plan.judged_on
    return FoldTask(
        fold,
        replace(config, seed=config.seed + fold),
        device,
        for_training(examples[parts == TRAIN], config),
        for_judging(examples[parts == VALIDATION], config, arm),
        for_judging(examples[parts == TEST], config, arm),
        api_key,
        [prepared(lesson, config) for lesson in lessons.for_fold(plan.extra, fold)],
    )


def fitted(task: FoldTask, runtime: Runtime) -> Model:
    model = registry.build(task.config, runtime)
    model.lessons = task.lessons
    model.fit(task.train, task.validation)
    return model


def run_fold(task: FoldTask, cache: Path | None, report: Callable[[Progress], None]) -> FoldResult:
    started = time.monotonic()
    device = registry.device_for(task.config.model, task.device)
    guard: AbstractContextManager[None] = nullcontext()
    hardware = f"CPU ({platform.machine()})"
    entry, probe = registry.entry(task.config.model), None
    if entry.uses_torch:
        from cctk.models.devices import describe_device, memory_guard

        guard, hardware = memory_guard(device), describe_device(device)
    # The model never sees a test comment's label, not even to predict it.
    answers = ["truth", "label", *(c for c in task.test if c.startswith(FEATURE) or c in BOTH_ARMS)]
    held_out, levels = pd.concat([task.validation, task.test]).drop(columns=answers), None
    epochs: list[Progress] = []

    def record(progress: Progress) -> None:
        if progress.train_loss is not None:
            epochs.append(progress)
        report(progress)

    with guard:
        model = fitted(task, Runtime(device, cache, record, task.api_key))
        if task.config.goal.has_levels and isinstance(model, LevelModel):
            predictions, levels = (pd.Series(a, held_out.index) for a in model.grade(held_out))
        else:
            predictions = pd.Series(model.predict(held_out), held_out.index)
        if not np.isfinite(predictions).all():
            raise UnavailableError(
                f"Fold {task.fold} diverged: its predictions are not numbers. Lower the learning "
                "rate."
            )
        # A server may charge for each request, so it is probed only when that is asked for.
        if entry.reads_parent and task.config.goal.is_toxicity and not entry.sends_comments:
            probe = swaps.probe(model, task.test, predictions, len(epochs))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_model(model, folder)
        paths = [path for path in folder.rglob("*") if path.is_file()]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    seconds = time.monotonic() - started
    facts = (task.fold, len(task.train), seconds, device, hardware, _versions())
    return FoldResult(*facts, predictions, files, levels, tuple(epochs), probe)


def _versions() -> dict[str, str]:
    loaded = [name for name in _LIBRARIES if name in sys.modules]
    versions = {name: str(sys.modules[name].__version__) for name in loaded}
    return {"python": platform.python_version(), **versions}
