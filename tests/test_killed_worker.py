"""A real worker process, killed in the middle of a run."""

import os
import subprocess
import sys

import pytest

from cctk.models.config import RunConfig
from cctk.models.saved import load_model
from cctk.services.background import jobs
from cctk.services.runs import fitting, run_queue, runs
from cctk.worker.runner import execute
from tests.harness import wait_until
from tests.toy_comments import toy_study, trained

TFIDF = RunConfig("tfidf", folds=3)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_its_run_resumes_at_the_first_unfinished_fold(workspace, monkeypatch):
    study = toy_study(workspace, 60)
    [whole] = trained(study, TFIDF)
    [run] = run_queue.queue(study, [TFIDF], "cpu")
    # Opening a pipe that nobody reads holds the worker while it saves the second fold's model.
    pipe = runs.fold_folder(run, 2) / min(runs.fold_folder(whole, 2).iterdir()).name
    pipe.parent.mkdir(parents=True)
    os.mkfifo(pipe)
    command = [sys.executable, "-m", "cctk.worker", "training"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
        try:
            wait_until(lambda: runs.get(workspace, run.pk).folds or worker.poll() is not None, 120)
        finally:
            worker.kill()
    pipe.unlink()
    pipe.write_bytes(b"cut sh")
    killed = runs.get(workspace, run.pk)
    assert (worker.returncode, killed.status, len(killed.folds)) == (-9, "running", 1)
    assert jobs.claim_next(workspace, "training") is None

    with monkeypatch.context() as later:
        later.setattr(jobs, "STALE_SECONDS", 0)
        claim = jobs.claim_next(workspace, "training")
    started, run_fold = [], fitting.run_fold
    monkeypatch.setattr(
        fitting,
        "run_fold",
        lambda task, *rest: started.append(task.fold) or run_fold(task, *rest),
    )
    execute(claim)
    run = runs.get(workspace, run.pk)
    assert (run.status, started, run.folds[0]) == ("done", [2, 3], killed.folds[0])
    assert runs.predictions(run).equals(runs.predictions(whole))
    examples = run_queue.examples(study)
    resumed, unbroken = (load_model(runs.saved_model(each, 2)) for each in (run, whole))
    assert resumed.predict(examples).tolist() == unbroken.predict(examples).tolist()
