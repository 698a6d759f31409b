"""Doing a command's jobs in its own process, and showing how far they are."""

from datetime import timedelta
from typing import TYPE_CHECKING

import typer

from cctk.cli.output import ProgressLine, tell

if TYPE_CHECKING:
    from cctk.services.background.jobs import Job
    from cctk.services.runs.runs import Run
    from cctk.services.workspace.workspace import Workspace


def train_here(queued: list["Run"]) -> list["Run"]:
    """Train held runs in this process, and return them as they ended."""
    from cctk.services.runs import runs

    workspace = queued[0].study.workspace
    work_here(workspace, {run.job.pk: briefly(run) for run in queued if run.job})
    return runs.get_many(workspace, [run.pk for run in queued])


def briefly(run: "Run") -> str:
    """A name that leaves room for the rest of a line of progress."""
    from cctk.training.options import describe_model

    return f"#{run.pk} {describe_model(run.config.model)}"


def work_here(workspace: "Workspace", names: dict[int, str]) -> list["Job"]:
    """Run held jobs, showing each one's name and progress."""
    from cctk.worker.runner import run_here

    def show(job: "Job") -> None:
        left = timedelta(seconds=round(job.seconds_left or 0))
        wait = f", about {left} left" if job.seconds_left else ""
        line(job.fraction, f"{names[job.pk]}. {job.stage or 'Starting'}{wait}")

    with ProgressLine() as line:
        return run_here(workspace, list(names), show)


def exit_if_stopped(ended: list["Run"]) -> None:
    stopped = [run for run in ended if run.status != "done"]
    for run in stopped:
        why = run.error or "Cancelled."
        tell(f"{run.plain_name}: {why} To resume it: cctk runs retry {run.pk}")
    if stopped:
        raise typer.Exit(1)
