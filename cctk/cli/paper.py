"""`cctk paper` and `rebuild`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study
from cctk.cli.filters import By, filtering
from cctk.cli.output import ProgressLine, print_json, print_text, tell

if TYPE_CHECKING:
    from cctk.services.study.selection import Selection

app = typer.Typer()


@app.command()
@filtering
def paper(
    study: StudyName,
    selection: "Selection",
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="What to write, or to update.")],
    by: By = None,
    mixed: Annotated[
        bool, typer.Option(help="Fit the mixed model, which may take a minute.")
    ] = True,
) -> None:
    """Write a LaTeX paper with its tables, figures and manifest. Your edits are kept."""
    from cctk.exports.paper.folder import Paper, written_before

    written_before(out)  # A wrong folder is refused before the slow part.
    opened = open_study(study)
    with ProgressLine() as line:
        made = Paper.of(opened, selection, by or (), mixed=mixed, progress=line)
    tell(
        *made.write(out), *made.notes, f"Wrote {out}. To compile it, run there twice: pdflatex main"
    )


@app.command()
def rebuild(
    manifest: Annotated[Path, typer.Argument(help="A paper's folder, or its manifest.json.")],
    data: Annotated[Path, typer.Argument(help="The study's archive or release bundle.")],
    as_json: AsJson = False,
) -> None:
    """Make a paper's numbers again, and say if any differ. The workspace is not touched."""
    from cctk.exports.paper import rebuilding

    with ProgressLine() as line:
        outcome = rebuilding.rebuild(manifest, data, line)
    if as_json:
        print_json(outcome.to_json())
    else:
        print_text("\n".join(outcome.lines()))
    if not outcome.agrees:
        raise typer.Exit(1)
