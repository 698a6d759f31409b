"""`cctk results`: every run of a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study
from cctk.cli.output import print_json, print_table, print_text, save_text, tell

if TYPE_CHECKING:
    from cctk.services.runs.runs import Run

app = typer.Typer()


@app.command()
def results(
    name: StudyName,
    as_json: AsJson = False,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Also write every validation and test prediction."),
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
    from cctk.findings.results import caveats, tables
    from cctk.services.runs import comparable, evaluation

    if as_json:
        return print_json({"runs": [evaluation.to_json(run) for run in found]})
    names, scored = comparable.names(found), evaluation.with_results(found)
    for run in found:
        took = f", {run.seconds:,.0f} s on {run.device}" if run.seconds else ""
        state = run.status + took
        print_text(f"{names[run.pk]}: {state}" + (f". {run.error}" if run.error else ""))
        if run in scored:
            print_table(tables.estimates(run, tables.THESIS_METRICS))
        print_text()
    if scored:
        print_text("Means over folds [95% interval], less undefined folds. The threshold is 0.5.")
    for note in filter(None, [caveats.on_switched(scored), *caveats.notes(scored)]):
        print_text(note)
    return None
