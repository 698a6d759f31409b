"""`cctk account` and `cctk visitors`: who may open the app."""

import sys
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
