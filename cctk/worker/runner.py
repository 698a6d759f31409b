"""Running claimed jobs, in a worker process or inside a command."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from cctk.errors import CctkError, UnavailableError, describe
from cctk.services.background import jobs
from cctk.services.background.jobs import Claim, ClaimLostError, Job
from cctk.services.workspace.workspace import Workspace
from cctk.worker import kinds

HEARTBEAT_SECONDS = 1.0

log = logging.getLogger(__name__)


def execute(claim: Claim) -> None:
    """Run the job to its end, and store its result or its error."""
    with suppress(ClaimLostError), alongside(partial(_repeat, claim.heartbeat)):
        try:
            result = kinds.run(claim)
        except ClaimLostError:
            raise
        except Exception as error:
            if not isinstance(error, CctkError | OSError):
                log.exception("Job %s (%s) failed", claim.pk, claim.kind)
            claim.fail(describe(error))
        else:
            claim.finish(result)


def run_here(
    workspace: Workspace, job_pks: Sequence[int], show: Callable[[Job], None]
) -> list[Job]:
    """Run held jobs in this process, calling `show` about once a second.

    They run in order, or together if all are for a cluster. Ctrl-C cancels those that are not over.
    """

    def tick() -> None:
        jobs.hold(workspace, job_pks)
        for job in jobs.get_many(workspace, job_pks).values():
            if job.status == "running":
                show(job)

    def see_through(job_pk: int) -> None:
        while not jobs.get(workspace, job_pk).is_over:
            if claim := jobs.claim(workspace, job_pk):
                execute(claim)
            else:
                time.sleep(HEARTBEAT_SECONDS)

    on_cluster = all(job.lane == "cluster" for job in jobs.get_many(workspace, job_pks).values())
    pool = ThreadPoolExecutor(jobs.SLOTS["cluster"])
    try:
        with alongside(partial(_repeat, tick)):
            list(pool.map(see_through, job_pks) if on_cluster else map(see_through, job_pks))
    except KeyboardInterrupt:
        for job_pk in job_pks:
            jobs.cancel(workspace, job_pk)
        raise
    finally:
        pool.shutdown()
    return [jobs.get(workspace, job_pk) for job_pk in job_pks]


@contextmanager
def alongside(*loops: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run each loop in a thread during the block. Its event is set when it is to stop."""
    stop = threading.Event()
    threads = [threading.Thread(target=loop, args=(stop,), daemon=True) for loop in loops]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _repeat(action: Callable[[], None], stop: threading.Event) -> None:
    while not stop.wait(HEARTBEAT_SECONDS):
        # The job's own thread meets either condition at its next report or write.
        with suppress(ClaimLostError, UnavailableError):
            action()
