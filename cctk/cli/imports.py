"""`cctk imports`."""

from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, Yes, open_study
from cctk.cli.output import print_json, print_records, print_text, tell

app = typer.Typer()


@app.command()
def imports(
    study: StudyName,
    undo: Annotated[
        int | None, typer.Option(metavar="N", help="Take back all that this import brought.")
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """List a study's imports, or undo one."""
    from cctk.services.transfer import import_history

    opened = open_study(study)
    if undo is None:
        print_records("imports", import_history.table(opened), as_json)
        return
    planned = import_history.plan_undo(opened, undo)
    planned.raise_obstacles()
    tell("\n".join(planned.consequences))
    if not yes:
        typer.confirm(f"Undo import {undo}?", abort=True, err=True)
    done = import_history.undo(opened, undo, planned.version)
    if as_json:
        print_json({"undone": undo, "study_deleted": done.deletes_study})
    else:
        print_text(f"Import {undo} is undone.")
