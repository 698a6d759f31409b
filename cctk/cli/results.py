"""`cctk results`: every run of a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, option
from cctk.cli.output import print_blocks, print_json, save_text, tell

if TYPE_CHECKING:
    from cctk.services.runs.runs import Run

app = typer.Typer()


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
