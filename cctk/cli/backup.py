"""`cctk backup` and `cctk restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.output import tell

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The ZIP file to write.")]) -> None:
    """Save and check the database and the saved models, even while people rate."""
    from cctk.services.study import studies
    from cctk.services.workspace.workspace import open_workspace

    studies.sweep(open_workspace())
    open_workspace().back_up(file)
    tell(f"Wrote {file}. It holds password hashes and annotators' ids: keep it private.")


@app.command("restore")
def restore_backup(
    file: Annotated[Path, typer.Argument(help="A file from `cctk backup`.")],
) -> None:
    """Replace the workspace's data with a backup's. Stop the app first."""
    from cctk.services.transfer import restore
    from cctk.services.workspace.workspace import Workspace

    workspace = Workspace.from_settings()  # Not opened: its database may be the damaged one.
    with closing(workspace.db):
        replaced = restore.restore(workspace, file)
    tell(f"Restored {file}." + (f" What it replaced is kept in {replaced}." if replaced else ""))
