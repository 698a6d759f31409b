"""The results of runs that predict a level."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from cctk.charts import result_charts
from cctk.findings.document import Block, Figure, Lead, Note
from cctk.findings.results import caveats, differences, tables
from cctk.services.runs import comparable, comparison
from cctk.services.runs.evaluation import ALL, evaluate
from cctk.services.runs.runs import Run
from cctk.stats.metrics import LEVEL_METRICS


def among(runs: Sequence[Run]) -> list[Run]:
    """Those that predict levels, best first."""
    return comparable.best_first(run for run in runs if run.config.goal.has_levels)


def blocks(runs: Sequence[Run], drawn: Run, subset: str = ALL) -> Iterator[Block]:
    """Whether the best is clearly ahead of the next, one run's confusion, and a table of all."""
    best, *rest = comparable.contenders(runs)
    if rest:
        yield Lead(differences.sentence(comparison.compare(best, rest[0], "cem")))
    counts = _confusion(drawn)
    yield Figure(
        "Gold and predicted levels",
        partial(result_charts.level_confusion, counts),
        f"All test comments of {drawn.plain_name}, summed over the folds.",
        download=lambda: counts.reset_index(names="Gold level"),
    )
    yield tables.run_table("Runs that predict levels", runs, [*LEVEL_METRICS, "f1"], subset)
    yield Note(f"{caveats.LEVELS_METHOD} F1 is of toxic or not.")
    yield from caveats.about_subset(runs, subset)


def _confusion(run: Run) -> pd.DataFrame:
    """Test comments by gold level (rows) and predicted level."""
    evaluation = evaluate(run)
    names = [f"{code} {run.study.scheme.code(code).name}" for code in evaluation.codes]
    return pd.DataFrame(evaluation.levels(evaluation.test).counts.astype(int), names, names)
