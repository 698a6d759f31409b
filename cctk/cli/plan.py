"""`cctk plan`: how large a study must be to find its effect."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cctk.cli.arguments import AsJson, open_study
from cctk.cli.field_options import with_options_of
from cctk.cli.output import print_blocks, print_json, save_text, tell
from cctk.errors import InputError
from cctk.findings import planning, preregistration
from cctk.services.planning import applying, pilots, planner
from cctk.services.planning.wishes import Wish
from cctk.services.study import dataset, setup

app = typer.Typer()


@app.command()
@with_options_of(Wish)
def plan(
    shift: Annotated[
        float,
        typer.Option(metavar="D", help="The smallest shift in score that matters, of 0 to 1."),
    ],
    like: Annotated[
        str | None, typer.Option(metavar="STUDY", help="A pilot to take spreads and pace from.")
    ] = None,
    apply: Annotated[
        str | None, typer.Option(metavar="STUDY", help="Make the best plan this study's settings.")
    ] = None,
    text_file: Annotated[
        Path | None,
        typer.Option("--preregistration", metavar="FILE", help="Write the best plan as a text."),
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Print the people, comments, cost and power of a study, in each design."""
    study = None if apply is None else open_study(apply)
    pilot = None if like is None else pilots.measure(dataset.load(open_study(like)))
    proposal = planner.propose({"shift": shift, **given}, pilot)
    chosen = applying.plan_for(study, proposal) if study else proposal.best
    if study and not chosen.meets_wish:
        raise InputError(
            f"{planning.unmet(proposal.wish, chosen)} Nothing was applied. Ask for less, or for "
            f"that plan by its size (--design {chosen.design} --people {chosen.people} "
            f"--comments {chosen.comments} --target {chosen.target})."
        )
    if text_file:  # First, so that a failure leaves the study as it was.
        save_text([preregistration.text(proposal, chosen)], text_file)
        tell(f"Wrote the {chosen.design} plan to {text_file}.")
    document, notes = planning.to_json(proposal), []
    if study:
        fit = applying.fit(study, proposal, chosen)
        misfits = fit.misfits + setup.design_cautions(fit.apply())
        document["applied"] = {name: fit.settings[name] for name in ("design", "target", "cap")}
        document["applied"] |= {"study": study.name, "misfits": misfits}
        notes = [planning.applied(fit), *(f"Caution: {each}" for each in misfits)]
    if as_json:
        print_json(document)
        notes = [f"Caution: {each}" for each in document["cautions"]] + notes
    else:
        print_blocks([*planning.blocks(proposal), planning.assumptions(proposal)])
    tell(*notes)
