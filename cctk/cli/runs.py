"""`cctk runs`: managing runs, and bringing in the predictions of your own model."""

from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, RunNumber, Seed, StudyName, open_run, open_study
from cctk.cli.output import save_table, tell
from cctk.cli.results import print_results
from cctk.cli.train import finish

commands = typer.Typer(no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="runs", help="Retry, cancel or delete runs, or bring your own model.")

KeepTogether = Annotated[str, typer.Option(help="In one part of a split: text, thread or article.")]


@commands.command()
def retry(
    number: RunNumber,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help='Another cluster, or "" for this machine.')
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Resume a failed, cancelled or interrupted run at its first unfinished fold."""
    from cctk.services.runs import run_queue

    run = open_run(number)
    if run.config.server:
        tell(f"Comments will leave this machine: they are sent to {run.config.server}.")
    finish([run if run.is_active else run_queue.retry(run, held=True, ray=ray)], as_json)


@commands.command()
def cancel(number: RunNumber) -> None:
    """Stop a run. Its finished folds stay."""
    from cctk.services.runs import run_queue

    run = run_queue.cancel(open_run(number))
    tell(f"{run.name}: {run.status}.")


@commands.command()
def delete(number: RunNumber) -> None:
    """Delete a run with its predictions and saved models."""
    from cctk.services.runs import run_queue

    run = open_run(number)
    was_published = run_queue.deletion(run).is_published
    run_queue.delete(run)
    tell(f"{run.name}: deleted.")
    if was_published:
        tell("The scoring API served it, and now has no run. Publish one: cctk api publish RUN")


@commands.command("export-folds")
def export_folds(
    name: StudyName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="CSV, Excel, JSON Lines or Parquet.")],
    folds: Annotated[int, typer.Option(metavar="K", help="How many folds.")] = 5,
    seed: Seed = 0,
    keep_together: KeepTogether = "text",
) -> None:
    """Write each fold's comments, with an empty column for your own model's predictions."""
    from cctk.services.runs import outside_runs

    save_table(outside_runs.fold_table(open_study(name), folds, seed, keep_together), out)


@commands.command("import")
def import_predictions(
    name: StudyName,
    file: Annotated[Path, typer.Argument(help="With columns fold, comment_id and prediction.")],
    model: Annotated[str, typer.Option("--name", help="What to call the model.")],
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="How many folds (the file's, or else 5).")
    ] = None,
    seed: Seed = 0,
    keep_together: KeepTogether = "text",
    as_json: AsJson = False,
) -> None:
    """Store your own model's probabilities as a run like any other."""
    from cctk.services.runs import outside_runs

    study = open_study(name)
    run, doubts = outside_runs.import_predictions(study, file, model, folds, seed, keep_together)
    for doubt in doubts:
        tell(doubt)
    print_results([run], as_json)
