"""`cctk invite` and `cctk links`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, option
from cctk.cli.output import print_json, print_records, print_text, tell
from cctk.errors import InputError

app = typer.Typer()


@app.command()
def invite(
    study: StudyName,
    count: Annotated[int, typer.Option(help="How many personal links to make.")] = 1,
    arm: Annotated[
        str | None, typer.Option(help="no_context or context. Left out, it is drawn on joining.")
    ] = None,
    is_open: Annotated[
        bool, typer.Option("--open", help="Make the link for anyone, replacing the one before.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make invite links. They are shown only now."""
    from cctk import settings
    from cctk.schemes.scheme import parse_arm
    from cctk.services.annotation import invites

    if is_open and (arm or count != 1):
        raise InputError("A study has one open link, for all arms. Leave out --arm and --count.")
    if is_open:
        made = [invites.open_link(open_study(study))]
    else:
        made = invites.personal(open_study(study), count, None if arm is None else parse_arm(arm))
    if as_json:
        return print_json({"invites": [asdict(each) for each in made]})
    for each in made:
        print_text((settings.public_url() or "") + each.path)
    tell(f"To revoke by, in this order, the ids are: {', '.join(str(each.id) for each in made)}.")
    if not settings.public_url():
        tell("Put the server's address in front, such as http://localhost:8501.")
    return None


@app.command()
def links(
    study: StudyName,
    revoke: Annotated[list[int] | None, option("ID", "Revoke this link first. Repeats.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a study's invite links, or revoke some."""
    from cctk.services.annotation import invites

    opened = open_study(study)
    invites.revoke(opened, revoke or ())
    print_records("links", invites.table(opened), as_json)
