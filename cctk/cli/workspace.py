"""Looking after the workspace: who may open it, and its backups."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.arguments import StudyName, open_study
from cctk.cli.output import print_text, tell

app = typer.Typer()
account = typer.Typer(no_args_is_help=True, help="Manage researchers' accounts.")
app.add_typer(account, name="account")

Name = Annotated[str, typer.Argument(help="The researcher's name.")]


@account.command()
def add(name: Name) -> None:
    """Make an account. The password is asked for, or read from a pipe."""
    from cctk.services.workspace import accounts, workspace

    accounts.add(workspace.open_workspace(), name, _password())
    tell("The account is made. Researchers now sign in, on this machine too.")


@account.command()
def reset(name: Name) -> None:
    """Set a new password, and sign the researcher out everywhere."""
    from cctk.services.workspace import accounts, workspace

    accounts.reset_password(workspace.open_workspace(), name, _password())
    tell("The password is changed, and the account's sessions are ended.")


@account.command()
def sign_out(name: Name) -> None:
    """End all of a researcher's sessions."""
    from cctk.services.workspace import accounts, workspace

    accounts.revoke_all(workspace.open_workspace(), name)
    tell("The account's sessions are ended.")


@account.command()
def remove(name: Name) -> None:
    """Remove an account, unless it is the last."""
    from cctk.services.workspace import accounts, workspace

    accounts.remove(workspace.open_workspace(), name)
    tell("The account is removed.")


@account.command("list")
def list_accounts() -> None:
    """Print the researchers' names."""
    from cctk.services.workspace import accounts, workspace

    for name in accounts.names(workspace.open_workspace()):
        print_text(name)


@app.command()
def visitors(
    study: StudyName,
    is_open: Annotated[bool, typer.Option("--open/--close", help="Let visitors in, or not.")],
) -> None:
    """Let anyone who reaches the server read a study's analysis and try its demo."""
    from cctk.services.study import access

    access.set_open_to_visitors(open_study(study), is_open)
    tell("The study is open to visitors." if is_open else "The study is closed to visitors.")


def _password() -> str:
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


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
