"""`cctk adjudicate`."""

from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, option
from cctk.cli.output import print_json, print_text, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.schemes.scheme import Arm
    from cctk.services.study.dataset import Dataset

app = typer.Typer()


@app.command()
def adjudicate(
    study: StudyName,
    comment_id: Annotated[str | None, typer.Argument(metavar="[COMMENT_ID]")] = None,
    level: Annotated[int | None, typer.Option(help="The comment's final code.")] = None,
    features: Annotated[
        str | None,
        option(
            "NAME,NAME",
            "Its final features; '' is none. Left out, those recorded before stand, or "
            "else the majority's.",
        ),
    ] = None,
    reopen: Annotated[bool, typer.Option("--reopen", help="Take the final word back.")] = False,
    arm: Annotated[str | None, typer.Option(help="Needed where both arms have ratings.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the open disagreements, or record one comment's final level and features."""
    from cctk.services.study import adjudication, dataset

    data = dataset.load(open_study(study))
    chosen = _arm(data, arm)
    if comment_id is None and level is None and features is None and not reopen:
        _list(data, chosen, as_json)
    elif comment_id is not None and reopen and level is None and features is None:
        adjudication.reopen(data.study, comment_id, chosen)
        tell("The comment's ratings decide again.")
    elif comment_id is not None and level is not None and not reopen:
        names = None if features is None else filter(str.strip, features.split(","))
        tell(adjudication.settle(data.study, comment_id, chosen, level, names))
    else:
        raise InputError("Name a comment, and give either --level or --reopen.")


def _arm(data: "Dataset", named: str | None) -> "Arm":
    from cctk.schemes.scheme import parse_arm
    from cctk.services.study import setup
    from cctk.services.study.adjudication import rated_arms

    if named:
        if (arm := parse_arm(named)) not in (*rated_arms(data), *setup.of(data.study).arms):
            raise InputError(f"This study does not use the arm {arm}. Leave out --arm.")
        return arm
    arms = rated_arms(data) or setup.of(data.study).arms
    if len(arms) > 1:
        raise InputError("This study has two arms. Add --arm context or --arm no_context.")
    return arms[0]


def _list(data: "Dataset", arm: "Arm", as_json: bool) -> None:
    from cctk.services.study import adjudication

    listed = adjudication.docket(data, arm)
    waiting = listed[listed["disputed"] & ~listed["adjudicated"]]
    order = waiting.sort_values(["article", "thread"], kind="stable").index
    cases = adjudication.cases(data, arm, order)
    if as_json:
        shown = [vars(case) | {"ratings": list(map(vars, case.ratings))} for case in cases]
        print_json({"arm": arm, "open": shown})
        return
    print_text(adjudication.summary(listed, arm))
    for case in cases:
        print_text(f"\n{case.comment_id} ({case.article}): {' '.join(case.text.split())[:200]}")
        for rating in case.ratings:
            note = f'"{" ".join(rating.note.split())}"' if rating.note else ""
            parts = (rating.annotator, str(rating.code), ", ".join(rating.features or ()), note)
            print_text(f"  {'  '.join(filter(None, parts))}")
