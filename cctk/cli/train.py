"""`cctk train` and `cctk needs-context`: the commands that start runs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from cctk.cli.arguments import AsJson, Device, StudyName, open_study, option
from cctk.cli.field_options import with_options_of
from cctk.cli.output import print_json, print_table, print_text, save_table, tell
from cctk.cli.results import print_results
from cctk.cli.waiting import briefly, exit_if_stopped, train_here, work_here
from cctk.errors import InputError, UnavailableError
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.models.goals import SHIFT
from cctk.schemes.scheme import parse_arm
from cctk.training import presets
from cctk.training.examples import judging_arm
from cctk.training.options import untaken

app = typer.Typer()

_MODELS = f"{', '.join(registry.ENTRIES)}. One named ca- also reads the parent."


@app.command()
@with_options_of(RunConfig)
def train(
    name: StudyName,
    model: Annotated[list[str] | None, option("M", f"{_MODELS} Repeats.")] = None,
    preset: Annotated[str | None, option("NAME", f"{', '.join(presets.PRESETS)}.")] = None,
    labels: Annotated[list[str] | None, option("ARM", "To learn from (context). Repeats.")] = None,
    device: Device = "auto",
    ray: Annotated[str | None, option("ADDRESS", "Run the folds on this Ray cluster.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Train and evaluate models, wait for them, and print their results.

    An option applies to those of the models that take it.
    """
    from cctk.services.runs import run_queue
    from cctk.services.study import withheld
    from cctk.training.plans import notes

    if not model and not preset:
        raise InputError(f"Name a --model or a --preset. Models: {_MODELS}")
    study = open_study(name)
    examples = run_queue.examples(study)
    configs = [RunConfig(each, judging_arm(examples)) for each in model or ()]
    if preset:
        configs += presets.named(preset).configs(examples)
    arms = [parse_arm(arm) for arm in labels or ()]
    configs = [replace(c, labels=arm, **options) for c in configs for arm in arms or [c.labels]]
    if options.get("target") == SHIFT.name:
        raise InputError("The shift is predicted by another command: cctk needs-context STUDY.")
    tell(*notes(run_queue.plans_for(study, configs, examples)), withheld.note(study, "Training"))
    for unused in untaken(options, configs):
        tell(f"--{unused.replace('_', '-')} is ignored: none of these models takes it.")
    if not ray:
        for config in configs:
            registry.device_for(config.model, device)
    ended = train_here(run_queue.queue(study, configs, device, held=True, ray=ray))
    print_results(ended, as_json)
    exit_if_stopped(ended)


@app.command("needs-context")
@with_options_of(RunConfig, only=("encoder", "folds", "seed"))
def needs_context(
    name: StudyName,
    model: Annotated[
        str, typer.Option(help="ca-embed, ca-blend or ca-tfidf. Each reads the parent.")
    ] = "ca-embed",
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
        [job] = work_here(study.workspace, {job_pk: briefly(run)})
        if job.status != "done":
            raise UnavailableError(job.error or "The ranking was cancelled.")
        save_table(shift_ranking.ranking(candidates, job.result), out)
    evaluation = shift_ranking.evaluate(run)
    if as_json:
        print_json({"run": run.pk, **evaluation.to_json()})
    else:
        print_text(evaluation.finding)
        print_table(evaluation.table)
