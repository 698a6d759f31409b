"""`cctk results`, and the commands that look closer at runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, RunNumber, StudyName, open_run, open_study, option
from cctk.cli.output import print_blocks, print_json, records, save_text, tell
from cctk.errors import ConflictError, InputError

if TYPE_CHECKING:
    import pandas as pd

    from cctk.services.runs.runs import Run

app = typer.Typer()

Metric = Annotated[str, typer.Option(help="A key of cctk results --json, such as f1_tuned.")]
Subset = Annotated[str, typer.Option(help="all, switched or not_switched.")]


@app.command()
def results(
    name: StudyName,
    as_json: AsJson = False,
    predictions: Annotated[
        Path | None, option("FILE.csv", "Also write every validation and test prediction.")
    ] = None,
) -> None:
    """Print each run's metrics on all, switched and not-switched test comments."""
    from cctk.findings.results import tables
    from cctk.services.runs import runs

    found = runs.classifiers(open_study(name))
    if predictions:
        save_text(tables.predictions_csv(found), predictions)
        tell(f"The predictions are in {predictions}.")
    if not found:
        tell("This study has no runs. Start one with: cctk train STUDY --model embed")
    print_results(found, as_json)


def print_results(found: Sequence["Run"], as_json: bool) -> None:
    """What `cctk results` prints, for these runs."""
    from cctk.findings.results import section

    if as_json:
        print_json({"runs": [section.to_json(run) for run in found]})
    else:
        print_blocks(section.run_by_run(found))


@app.command()
def compare(
    run: RunNumber,
    baseline: Annotated[int, typer.Argument(help="The number of the run to subtract.")],
    metric: Metric = "roc_auc",
    subset: Subset = "all",
    comments: Annotated[Path | None, option("FILE.csv", "Write where they differ most.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the paired difference between two runs, with its interval."""
    from cctk.findings.results import caveats, differences
    from cctk.services.runs import comparison, evaluation
    from cctk.services.runs.hard_comments import twins_differ

    first, second = (evaluation.require_results(open_run(number)) for number in (run, baseline))
    _check(metric, subset, first, second)
    found = comparison.compare(first, second, metric, subset)
    if comments:
        _write(twins_differ(first, second), comments)
    if as_json:
        return print_json(differences.to_json(found))
    return print_blocks([differences.sentence(found), *caveats.about_subset([first], subset)])


@app.command()
def inspect(
    run: RunNumber,
    threshold: Annotated[float, typer.Option(help="Flag a comment at or above this.")] = 0.5,
    subset: Subset = "all",
    by: Annotated[
        str | None, typer.Option(help="Slice by direction, shift, parent, tag or column:NAME.")
    ] = None,
    metric: Metric = "brier",
    curves: Annotated[Path | None, option("FILE.csv", "Write the ROC and PR curves.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's confusion matrix, metrics at a threshold, calibration and slices."""
    from cctk.findings.results import overview, slices, thresholds
    from cctk.services.runs import evaluation

    if not 0 <= threshold <= 1:
        raise InputError(f"A threshold is from 0 to 1, not {threshold}.")
    found = evaluation.require_results(open_run(run))
    _check(metric, subset, found)
    dimension = slices.named(found.study, by) if by else None
    if curves:
        _write(overview.curve_points([found], subset), curves)
    if as_json:
        frames = thresholds.frames(found, subset, threshold)
        if dimension:
            frames["slices"] = slices.table([found], dimension, metric)
        return print_json({key: records(frame) for key, frame in frames.items()})
    print_blocks(thresholds.blocks(found, subset, threshold))
    if dimension:
        print_blocks(slices.blocks([found], dimension, metric) or [slices.NONE])
    return None


@app.command()
def hardest(name: StudyName, out: Annotated[Path, option("FILE.csv", "Where to write.")]) -> None:
    """Write the test comments that most of a study's comparable runs get wrong."""
    from cctk.services.runs import comparable, evaluation, hard_comments, runs

    found = evaluation.with_results(runs.all_runs(open_study(name)))
    if not found:
        raise ConflictError("No run of this study has finished a fold. Train one: cctk train")
    _write(hard_comments.hardest(comparable.contenders(found)), out)


def _check(metric: str, subset: str, *runs: "Run") -> None:
    from cctk.services.runs.evaluation import SUBSETS
    from cctk.stats.metrics import ALL_METRICS, LEVEL_METRICS

    for run in runs:
        if metric in LEVEL_METRICS and not run.config.goal.has_levels:
            raise InputError(f"Run {run.plain_name} predicts no levels, so it has no {metric}.")
    for kind, name, choices in (("metric", metric, ALL_METRICS), ("subset", subset, SUBSETS)):
        if name not in choices:
            raise InputError(f'"{name}" is not a {kind}. Choose from {", ".join(choices)}.')


def _write(table: "pd.DataFrame", path: Path) -> None:
    from cctk.formats.table_text import to_csv_file

    save_text([to_csv_file(table)], path)
    tell(f"Wrote {len(table):,} rows to {path}.")
