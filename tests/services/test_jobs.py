from concurrent.futures import ThreadPoolExecutor

import pytest

from cctk.errors import InputError
from cctk.services.background import jobs
from cctk.worker import kinds, runner


def add(workspace, lane="short", **options):
    with workspace.db.write() as tx:
        return jobs.add(tx, "trial", {"number": 20}, lane=lane, **options)


@pytest.fixture
def run_with(workspace, monkeypatch):
    def run(work):
        monkeypatch.setattr(kinds, "run", work)
        return runner.run_here(workspace, [add(workspace, held=True)], lambda job: None)[0]

    return run


def test_each_job_is_claimed_once(workspace):
    added = [add(workspace) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: jobs.claim_next(workspace, "short"), range(16)))
    assert sorted(claim.pk for claim in claims if claim) == added


def test_workers_keep_to_their_lane_and_off_a_live_commands_jobs(workspace, monkeypatch):
    add(workspace, "training")
    held = add(workspace, held=True)
    assert jobs.claim_next(workspace, "short") is None
    monkeypatch.setattr(jobs, "STALE_SECONDS", 0)
    assert jobs.claim_next(workspace, "short").pk == held


def test_a_dead_workers_job_is_queued_again_and_its_claim_is_void(workspace, monkeypatch):
    job_pk = add(workspace)
    dead = jobs.claim(workspace, job_pk)
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "STALE_SECONDS", 0)
        assert jobs.get(workspace, job_pk).status == "queued"
    alive = jobs.claim(workspace, job_pk)
    with pytest.raises(jobs.ClaimLostError):
        dead.finish("stale")
    alive.finish("fresh")
    assert jobs.get(workspace, job_pk).result == "fresh"


def test_a_job_that_keeps_killing_its_worker_fails(workspace, monkeypatch):
    job_pk = add(workspace)
    monkeypatch.setattr(jobs, "STALE_SECONDS", 0)
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim_next(workspace, "short")
    assert "memory" in jobs.get(workspace, job_pk).error


def test_cancelling_stops_the_work(workspace):
    job_pk = add(workspace)
    claim = jobs.claim(workspace, job_pk)
    claim.report(0.5, "halfway")
    claim.heartbeat()
    assert jobs.get(workspace, job_pk).stage == "halfway"
    jobs.cancel(workspace, job_pk)
    for step in (claim.heartbeat, lambda: claim.report(0.6, "further")):
        with pytest.raises(jobs.ClaimLostError):
            step()
    assert jobs.get(workspace, job_pk).status == "cancelled"


def test_a_command_runs_its_job_with_no_server(run_with):
    job = run_with(lambda claim: claim.arguments["number"] + 1)
    assert (job.status, job.result) == ("done", 21)


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Row 3 is wrong."), "Row 3"), (KeyError("secret"), "KeyError")]
)
def test_a_failure_is_stored_as_a_message(run_with, error, shown):
    def work(claim):
        raise error

    job = run_with(work)
    assert job.status == "failed"
    assert shown in job.error
    assert "secret" not in job.error


def test_ctrl_c_cancels(workspace, run_with):
    def work(claim):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_with(work)
    assert jobs.get(workspace, 1).status == "cancelled"
