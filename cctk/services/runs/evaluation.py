"""A run's metrics on any subset of its test comments."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from cctk.errors import ConflictError
from cctk.services.runs import runs
from cctk.services.runs.runs import Run
from cctk.stats.fold_means import FoldMean
from cctk.stats.level_metrics import LevelCounts
from cctk.stats.metrics import ALL_METRICS, METRICS, FoldTest, Metric, Tests
from cctk.stats.roc import Ranking
from cctk.training.splits import TEST


@dataclass(frozen=True)
class Subset:
    title: str
    holds: Callable[[pd.DataFrame], pd.Series]
    """Which rows of a table of predictions are in it."""


ALL = "all"
SUBSETS = {
    ALL: Subset("All", lambda rows: rows["label"].notna()),
    "switched": Subset("Switched", lambda rows: rows["switch"] != ""),
    "not_switched": Subset("Not switched", lambda rows: rows["compared"] & (rows["switch"] == "")),
}


@dataclass(frozen=True)
class SubsetMetrics:
    """A run on one subset."""

    metrics: Mapping[str, FoldMean]
    toxic: float
    """The toxic test comments of one fold, on average."""
    non_toxic: float

    @classmethod
    def of(cls, tests: Tests, metrics: Mapping[str, Metric]) -> "SubsetMetrics":
        rankings, folds = [test.ranking for test in tests.values()], max(len(tests), 1)
        return cls(
            {name: metric.mean(tests) for name, metric in metrics.items()},
            sum(ranking.toxic for ranking in rankings) / folds,
            sum(ranking.non_toxic for ranking in rankings) / folds,
        )

    @property
    def is_empty(self) -> bool:
        return not (self.toxic or self.non_toxic)

    @property
    def counts_text(self) -> str:
        toxic, others = (f"{n:,.1f}".removesuffix(".0") for n in (self.toxic, self.non_toxic))
        return f"{toxic} toxic and {others} non-toxic test comments a fold"


@dataclass(frozen=True)
class Evaluation:
    """The test predictions of a run's finished folds, and each fold's tuned threshold."""

    test: pd.DataFrame
    tuned: Mapping[int, float]
    codes: tuple[int, ...] = ()
    """The levels, for a run that predicts them."""

    def rows(self, subset: Subset) -> pd.DataFrame:
        return self.test[subset.holds(self.test)]

    def tests(self, subset: Subset) -> Tests:
        inside = subset.holds(self.test).to_numpy()
        folds, labels, predictions = (array[inside] for array in _arrays(self.test))
        return {
            fold: FoldTest(
                Ranking.of(labels[folds == fold], predictions[folds == fold]),
                tuned,
                self.levels(self.test[inside][folds == fold]) if self.codes else None,
            )
            for fold, tuned in self.tuned.items()
        }

    def levels(self, rows: pd.DataFrame) -> LevelCounts:
        graded = rows.dropna(subset="level")
        return LevelCounts.of(graded["level"], graded["predicted_level"], self.codes)


def evaluate(run: Run) -> Evaluation:
    return _evaluate(RunState.of(run))


def summary(run: Run) -> dict[str, SubsetMetrics]:
    """The run on each of `SUBSETS`."""
    return _summary(RunState.of(run))


def has_switches(run: Run) -> bool:
    return not summary(run)["switched"].is_empty


def subsets_of(candidates: Iterable[Run]) -> list[str]:
    """The subsets worth showing for these runs. With no switch, there is only one."""
    return list(SUBSETS) if any(map(has_switches, candidates)) else [ALL]


def require_results(run: Run) -> Run:
    if not with_results([run]):
        lacks = "predicts the shift, not toxicity" if run.folds else "has not finished a fold"
        raise ConflictError(f"Run {run.plain_name} {lacks}. Choose another run.")
    return run


def with_results(candidates: Iterable[Run]) -> list[Run]:
    """Those that predict toxicity and have finished a fold."""
    return [run for run in candidates if run.folds and run.config.goal.is_toxicity]


@dataclass(frozen=True)
class RunState:
    """A run as a cache's key. It changes only by a fold or a probe, which adds to its seconds."""

    key: tuple[object, ...]
    run: Run = field(compare=False)

    @classmethod
    def of(cls, run: Run) -> "RunState":
        return cls((run.study.db.name, run.pk, run.key, len(run.folds), run.seconds), run)


@lru_cache(maxsize=16)
def _evaluate(state: RunState) -> Evaluation:
    rows = runs.predictions(state.run)
    folds, labels, predictions = _arrays(rows)
    is_test = (rows["part"] == TEST).to_numpy()
    tuned = {}
    for done in state.run.folds:
        validation = (folds == done.fold) & ~is_test
        tuned[done.fold] = Ranking.of(labels[validation], predictions[validation]).best_threshold
    # A fold may have finished since the run was read. It is left out until the next reading.
    test = rows.drop(columns="part")[is_test & np.isin(folds, list(tuned))]
    config = state.run.config
    return Evaluation(test, tuned, config.levels if config.goal.has_levels else ())


@lru_cache(maxsize=1024)
def _summary(state: RunState) -> dict[str, SubsetMetrics]:
    evaluation = _evaluate(state)
    metrics = ALL_METRICS if evaluation.codes else METRICS
    return {
        key: SubsetMetrics.of(evaluation.tests(subset), metrics) for key, subset in SUBSETS.items()
    }


def _arrays(rows: pd.DataFrame) -> list[np.ndarray[Any, Any]]:
    return [rows[column].to_numpy() for column in ("fold", "label", "prediction")]
