"""Jobs that try this machine out before a run: its devices, and its pace on a study."""

from functools import partial
from typing import Any

from cctk.models.base import Progress
from cctk.models.config import RunConfig
from cctk.services.background import jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.runs import run_queue
from cctk.services.study.studies import Study
from cctk.services.workspace.workspace import Workspace
from cctk.training import timing
from cctk.training.options import describe_model
from cctk.training.plans import Plan

_finding: dict[str, int] = {}


def devices(workspace: Workspace) -> Job:
    """The job that finds the devices. It is queued once in the life of a process."""
    if workspace.db.name not in _finding:
        with workspace.db.write() as tx:
            _finding[workspace.db.name] = jobs.add(tx, "measure_devices", {}, lane="short")
    return jobs.get(workspace, _finding[workspace.db.name])


def start_proof(workspace: Workspace) -> None:
    with workspace.db.write() as tx:
        jobs.add(tx, "prove_devices", {}, lane="training")


def latest_proof(workspace: Workspace) -> Job | None:
    """Of this process's life only: the machine may have changed since an earlier one."""
    job = jobs.latest(workspace, "prove_devices", None)
    return job if job and job.pk > devices(workspace).pk else None


def start_timing(study: Study, plans: list[Plan], device: str) -> None:
    """It waits for any run in progress, which would slow it down."""
    arguments = _arguments(plans, device)
    with study.db.write() as tx:
        jobs.add(tx, "time_runs", arguments, lane="training", study_pk=study.pk)


def latest_timing(study: Study, plans: list[Plan], device: str) -> Job | None:
    return jobs.latest(study.workspace, "time_runs", study.pk, **_arguments(plans, device))


def forecast(plans: list[Plan], timed: Job) -> tuple[float, float]:
    paces = (timing.Pace(*pace) for pace in timed.result)
    return timing.forecast(plans, dict(zip(_trials(plans), paces, strict=True)))


def time_runs(claim: Claim) -> list[timing.Pace]:
    study, trials = claim.study, claim.arguments["trials"]
    paces: list[timing.Pace] = []
    examples = run_queue.examples(study)

    def report(model: str, _progress: Progress | None = None) -> None:
        claim.report(len(paces) / len(trials), f"Timing {describe_model(model)}")

    for config in map(RunConfig.from_json, trials):
        report(config.model)
        [plan] = run_queue.plans_for(study, [config], examples)
        paces.append(timing.measure(plan, claim.arguments["device"], partial(report, config.model)))
    return paces


def _trials(plans: list[Plan]) -> list[RunConfig]:
    return list(dict.fromkeys(filter(None, map(timing.trial_of, plans))))


def _arguments(plans: list[Plan], device: str) -> dict[str, Any]:
    return {"trials": [trial.to_json() for trial in _trials(plans)], "device": device}
