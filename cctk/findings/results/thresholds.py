"""One run at a threshold: what it catches and wrongly flags, and how well it is calibrated."""

from collections.abc import Iterator
from dataclasses import asdict, astuple
from functools import partial

import pandas as pd

from cctk.charts import result_charts
from cctk.findings.document import Block, Figure, Folded, Lead, Note, Row, Table
from cctk.findings.results import caveats, tables
from cctk.services.runs.evaluation import ALL, SUBSETS, evaluate, summary
from cctk.services.runs.runs import Run
from cctk.stats import curves
from cctk.stats.metrics import at_threshold
from cctk.stats.roc import Confusion

_CELLS = {"tp": "Caught", "fp": "False alarms", "fn": "Missed", "tn": "Rightly passed"}
_BINS = tables.HEADINGS | {"prediction": "Mean prediction", "toxic": "Share toxic"}


def blocks(run: Run, subset: str = ALL, threshold: float | None = None) -> Iterator[Block]:
    """Without a threshold, each fold is judged at its own tuned one."""
    if summary(run)[subset].is_empty:
        yield "No test comment is in this subset."
        return
    counts, numbers = confusion(run, subset, threshold), frames(run, subset, threshold)
    where = "its tuned threshold" if threshold is None else f"{threshold:g}"
    yield Lead(
        f"At {where}, {run.plain_name} catches {counts.tp:,} of {counts.tp + counts.fn:,} toxic "
        f"comments and wrongly flags {counts.fp:,} of {counts.fp + counts.tn:,} others, summed "
        "over the folds."
    )
    tuned = ", ".join(f"{value:.3f}" for value in evaluate(run).tuned.values())
    yield Note(f"The thresholds tuned for F1 on each fold's validation part: {tuned}.")
    yield Row(
        [
            Figure("Confusion matrix", partial(result_charts.confusion, counts)),
            Figure("Calibration", partial(result_charts.calibration, numbers["calibration"])),
        ]
    )
    yield tables.readable("Metrics at the threshold", numbers["metrics"])
    behind = [
        Table("Test comments, summed over the folds", numbers["confusion"], headings=_CELLS),
        Table("Calibration, in tenths", numbers["calibration"], headings=_BINS),
    ]
    yield Folded("The numbers behind both figures", behind)
    yield from caveats.about_subset([run], subset)


def frames(run: Run, subset: str, threshold: float | None) -> dict[str, pd.DataFrame]:
    """By their keys in JSON, as are their columns."""
    tests = evaluate(run).tests(SUBSETS[subset])
    at = {} if threshold is None else {"threshold": threshold}
    metrics = [
        {"key": key, "metric": metric.title, **at, **tables.estimate_cells(metric.mean(tests))}
        for key, metric in at_threshold(threshold).items()
    ]
    # For calibration a comment counts once, with its mean prediction over the folds that test it.
    rows = evaluate(run).rows(SUBSETS[subset])
    once = rows.groupby("comment_id")[["label", "prediction"]].mean()
    return {
        "confusion": pd.DataFrame([asdict(confusion(run, subset, threshold))]),
        "metrics": pd.DataFrame(metrics),
        "calibration": curves.calibration(once["label"], once["prediction"]),
    }


def confusion(run: Run, subset: str, threshold: float | None) -> Confusion:
    """Summed over the folds."""
    tests = evaluate(run).tests(SUBSETS[subset]).values()
    counts = zip(*(astuple(test.at(threshold)) for test in tests), strict=True)
    return Confusion(*map(sum, counts))
