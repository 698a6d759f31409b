"""`cctk runs`: managing runs, and bringing in the predictions of your own model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cctk.cli.arguments import AsJson, Device, RunNumber, StudyName, open_run, open_study, option
from cctk.cli.field_options import with_options_of
from cctk.cli.output import save_table, tell
from cctk.cli.results import print_results
from cctk.cli.waiting import briefly, exit_if_stopped, train_here, work_here
from cctk.errors import UnavailableError
from cctk.models.config import RunConfig

commands = typer.Typer(no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="runs", help="Retry, cancel, probe, combine, import or delete runs.")


@commands.command()
def retry(
    number: RunNumber,
    ray: Annotated[
        str | None, option("ADDRESS", 'Another cluster, or "" for this machine.')
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Resume a failed, cancelled or interrupted run at its first unfinished fold."""
    from cctk.services.runs import run_queue

    run = open_run(number)
    if run.config.server:
        tell(f"Comments will leave this machine: they are sent to {run.config.server}.")
    ended = train_here([run if run.is_active else run_queue.retry(run, held=True, ray=ray)])
    print_results(ended, as_json)
    exit_if_stopped(ended)


@commands.command()
def cancel(number: RunNumber) -> None:
    """Stop a run. Its finished folds stay."""
    from cctk.services.runs import run_queue

    run = run_queue.cancel(open_run(number))
    tell(f"{run.plain_name}: {run.status}.")


@commands.command()
def probe(number: RunNumber, device: Device = "auto", as_json: AsJson = False) -> None:
    """Score a run's test comments with swapped parents and with none, from its saved models.

    Training does this itself, except for a server, which may charge for the requests.
    """
    from cctk.models import registry
    from cctk.services.runs import probes, probing

    run = open_run(number)
    if not (probes.of(run).folds and probes.of(run).is_complete):
        probing.check(run)
        registry.device_for(run.config.model, device)
        tell(probing.warning(run))
        job_pk = probing.queue(run, device, held=True)
        [job] = work_here(run.study.workspace, {job_pk: briefly(run)})
        if job.status != "done":
            raise UnavailableError(job.error or "The probe was cancelled.")
    print_results([open_run(number)], as_json)


@commands.command()
def combine(
    numbers: Annotated[list[int], typer.Argument(metavar="RUN...", help="Two or more numbers.")],
    as_json: AsJson = False,
) -> None:
    """Make one more run of finished, comparable ones, weighted on each fold's validation part."""
    from cctk.services.runs import combining, runs

    first = open_run(numbers[0])
    others = [runs.get(first.study.workspace, number) for number in numbers[1:]]
    print_results([combining.combine([first, *others])], as_json)


@commands.command()
def delete(number: RunNumber) -> None:
    """Delete a run with its predictions and saved models."""
    from cctk.services.runs import run_queue

    run = open_run(number)
    was_published = run_queue.deletion(run).is_published
    run_queue.delete(run)
    tell(f"{run.plain_name}: deleted.")
    if was_published:
        tell("The scoring API served it, and now has no run. Publish one: cctk api publish RUN")


@commands.command("export-folds")
@with_options_of(RunConfig, only=("folds", "seed", "keep_together"))
def export_folds(
    name: StudyName,
    out: Annotated[Path, option("FILE", "CSV, Excel, JSON Lines or Parquet.")],
    **options: Any,
) -> None:
    """Write each fold's comments, with an empty column for your own model's predictions."""
    from cctk.services.runs import outside_runs

    save_table(outside_runs.fold_table(open_study(name), **options), out)


@commands.command("import")
@with_options_of(RunConfig, only=("seed", "keep_together"))
def import_predictions(
    name: StudyName,
    file: Annotated[Path, typer.Argument(help="With columns fold, comment_id and prediction.")],
    model: Annotated[str, typer.Option("--name", help="What to call the model.")],
    folds: Annotated[int | None, option("K", "How many folds (the file's, or else 5).")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Store your own model's probabilities as a run like any other."""
    from cctk.services.runs import outside_runs

    study = open_study(name)
    run, doubts = outside_runs.import_predictions(study, file, model, folds, **options)
    tell(*doubts)
    print_results([run], as_json)
