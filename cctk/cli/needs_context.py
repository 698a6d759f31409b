"""`cctk needs-context`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cctk.cli.arguments import AsJson, Device, StudyName, open_study, option
from cctk.cli.field_options import with_options_of
from cctk.cli.output import print_json, print_table, print_text, save_table, tell
from cctk.cli.waiting import exit_if_stopped, train_here, work_here
from cctk.errors import InputError, UnavailableError
from cctk.models.config import RunConfig

app = typer.Typer()


@app.command("needs-context")
@with_options_of(RunConfig, only=("encoder", "folds", "seed"))
def needs_context(
    name: StudyName,
    model: Annotated[str, typer.Option(help="ca-embed, ca-blend or ca-tfidf.")] = "ca-embed",
    device: Device = "auto",
    out: Annotated[Path | None, option("FILE", "Rank unrated comments into this file.")] = None,
    among: Annotated[str | None, option("STUDY", "Rank another study's comments.")] = None,
    top: Annotated[int, option("N", "How many comments to keep.")] = 500,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Learn to predict the shift, compare that with a constant, and rank unrated comments by it."""
    from cctk.formats import files
    from cctk.services.runs import shift_ranking
    from cctk.services.study import withheld

    study = open_study(name)
    candidates = open_study(among) if among else study
    if out:
        files.writer(out.suffix)
        shift_ranking.check_rankable(candidates, top)
    elif among:
        raise InputError("Name the file to write the ranking to, with --out.")
    tell(withheld.note(study, "Training"))
    config = RunConfig(model, **options)
    [run] = train_here([shift_ranking.start(study, config, device, held=True)])
    exit_if_stopped([run])
    if out:
        job_pk = shift_ranking.queue_ranking(run, candidates, top, held=True)
        [job] = work_here(study.workspace, {job_pk: run.name})
        if job.status != "done":
            raise UnavailableError(job.error or "The ranking was cancelled.")
        save_table(shift_ranking.ranking(candidates, job.result), out)
    evaluation = shift_ranking.evaluate(run)
    if as_json:
        print_json({"run": run.pk, **evaluation.to_json()})
    else:
        print_text(evaluation.finding)
        print_table(evaluation.table)
