"""The results of runs that predict a level."""

from collections.abc import Sequence

import pandas as pd

from cctk.models.config import LEVEL
from cctk.services.runs import comparable, comparison
from cctk.services.runs.evaluation import ALL, evaluate, summary
from cctk.services.runs.runs import Run
from cctk.stats.metrics import ALL_METRICS, LEVEL_METRICS


def among(runs: Sequence[Run]) -> list[Run]:
    """Those with the level target, best first."""
    return comparable.best_first(run for run in runs if run.config.target == LEVEL)


def lead(runs: Sequence[Run]) -> str:
    """Whether the best of these level runs is clearly ahead of the next. Empty if there is none."""
    best, *rest = comparable.contenders(runs)
    return comparison.compare(best, rest[0], "cem").sentence if rest else ""


def table(runs: Sequence[Run], subset: str = ALL) -> pd.DataFrame:
    """One row a run, and each figure with its interval or its reason."""
    named, rows = comparable.names(runs), []
    for run in runs:
        found = summary(run)[subset].metrics
        cells = {ALL_METRICS[name].title: found[name].text() for name in (*LEVEL_METRICS, "f1")}
        rows.append({"Run": named[run.pk], **cells, "Based on": found["cem"].basis})
    return pd.DataFrame(rows)


def confusion(run: Run) -> pd.DataFrame:
    """Test comments by gold level (rows) and predicted level, summed over the folds."""
    evaluation = evaluate(run)
    names = [f"{code} {run.study.scheme.code(code).name}" for code in evaluation.codes]
    return pd.DataFrame(evaluation.levels(evaluation.test).counts.astype(int), names, names)
