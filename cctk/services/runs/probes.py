"""What a run's stored probe shows: does it use the parent, and does it move where people moved?"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd

from cctk.models import registry
from cctk.services.runs.evaluation import RunState
from cctk.services.runs.runs import Run, why_no_text
from cctk.services.study import dataset
from cctk.services.study.selection import Selection, select
from cctk.services.study.studies import Study
from cctk.stats import parent_swap, real_share
from cctk.stats.estimate import Estimate
from cctk.store import run_rows


@dataclass(frozen=True)
class Probe:
    gain: Estimate
    """The squared error with swapped parents, less that with the comment's own."""
    gain_over_none: Estimate
    tracking: Estimate
    comments: pd.DataFrame
    """By `comment_id`, as means over its test folds: people's `shift`, and the `model_shift`."""
    folds: frozenset[int]
    """Those that have been probed."""
    swaps: tuple[int, ...]
    """The numbers of swaps that those folds took, without repeats."""
    unprobed: int
    """The test comments of the other finished folds."""

    @property
    def is_complete(self) -> bool:
        return not self.unprobed

    @property
    def ignores_parent(self) -> bool:
        return self.gain.value is not None and not self.comments["model_shift"].any()


def applies(run: Run) -> bool:
    return registry.reads_parent(run.config) and run.config.goal.is_toxicity


def obstacle(run: Run) -> str:
    """Why a combination can never be probed. Empty for any run that can."""
    cause = why_no_text(run.config) if run.members else ""
    return cause and f"a probe has to score new text, and {cause}"


def is_due(run: Run) -> bool:
    """Whether a run that reads the parent is waiting to be probed."""
    return run.status == "done" and not of(run).is_complete and not obstacle(run)


def of(run: Run) -> Probe:
    return _probe(RunState.of(run))


def ceiling(run: Run) -> tuple[Estimate, bool]:
    """The best tracking that today's ratings allow, and whether the run saw those same shifts."""
    found, shifts = _ceiling(_StudyState(dataset.version(run.study), run.study))
    stored = of(run).comments["shift"]
    return found, np.allclose(stored, shifts.reindex(stored.index), equal_nan=True)


@dataclass(frozen=True)
class _StudyState:
    """A study as a cache's key."""

    version: tuple[object, ...]
    study: Study = field(compare=False)


@lru_cache(maxsize=4)
def _ceiling(state: _StudyState) -> tuple[Estimate, pd.Series]:
    data = dataset.load(state.study)
    share = real_share.real_share(select(data, Selection()).arms, state.study.scheme)
    return real_share.ceiling(share), data.labels["shift"].set_axis(data.texts["comment_id"])


@lru_cache(maxsize=256)
def _probe(state: RunState) -> Probe:
    with state.run.study.db.read() as tx:
        tests = run_rows.probes(tx, state.run.pk)
    tests = tests[tests["fold"].isin([done.fold for done in state.run.folds])]
    rows, folds = tests[tests["swaps"] > 0], frozenset(tests["fold"][tests["swaps"].notna()])
    comments = parent_swap.by_comment(rows)
    people, model, gains, gains_over_none = comments.to_numpy().T
    gain, over_none = (parent_swap.mean_gain(g, len(folds)) for g in (gains, gains_over_none))
    tracking = parent_swap.tracking(model, people, len(folds))
    if not folds:
        lacks = "has not been probed" if state.run.folds else "has not finished a fold"
        gain = over_none = tracking = Estimate.undefined(obstacle(state.run) or f"the run {lacks}")
    swaps, unprobed = sorted(set(map(int, rows["swaps"]))), int(tests["swaps"].isna().sum())
    shifts = comments[["shift", "model_shift"]]
    return Probe(gain, over_none, tracking, shifts, folds, tuple(swaps), unprobed)
