"""`python -m cctk.worker LANE...`: work through these lanes until standard input closes."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO, cast

from cctk.errors import UnavailableError
from cctk.services.annotation.desk import people_rating
from cctk.services.background import job_files, jobs
from cctk.services.study import studies
from cctk.services.workspace.workspace import open_workspace
from cctk.worker import lifeline, priority
from cctk.worker.runner import execute

POLL_SECONDS = 0.5
SWEEP_SECONDS = 60

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, lanes: list[jobs.Lane]) -> None:
        self.workspace = open_workspace()
        self.claims: dict[jobs.Lane, set[jobs.Claim]] = {lane: set() for lane in lanes}

    def work(self) -> None:
        sweep_at = time.monotonic() + SWEEP_SECONDS
        while True:
            try:
                for lane in self.claims:
                    self._fill(lane)
                self.give_way()
                if "short" in self.claims:
                    self.workspace.db.checkpoint()
                if "short" in self.claims and time.monotonic() > sweep_at:
                    sweep_at = time.monotonic() + SWEEP_SECONDS
                    job_files.sweep(self.workspace)
                    studies.sweep(self.workspace)
            except (UnavailableError, OSError) as error:
                log.warning("%s", error)
            time.sleep(POLL_SECONDS)

    def give_way(self) -> None:
        training = [thread for thread in threading.enumerate() if thread.name == "training"]
        if training and people_rating(self.workspace) >= priority.CROWD:
            priority.give_way(training)

    def exit_with_server(self, pipe: BinaryIO) -> None:
        pipe.read()
        for claim in set().union(*self.claims.values()):
            with suppress(jobs.ClaimLostError, UnavailableError):
                claim.release()
        os._exit(0)

    def _fill(self, lane: jobs.Lane) -> None:
        while len(self.claims[lane]) < jobs.SLOTS[lane]:
            claim = jobs.claim_next(self.workspace, lane)
            if claim is None:
                return
            self.claims[lane].add(claim)
            threading.Thread(
                target=self._execute, args=(lane, claim), name=lane, daemon=True
            ).start()

    def _execute(self, lane: jobs.Lane, claim: jobs.Claim) -> None:
        try:
            execute(claim)
        except UnavailableError as error:  # Its end was not stored, so it will be queued again.
            log.warning("%s", error)
        finally:
            self.claims[lane].discard(claim)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and that stops us.
    if hasattr(os, "nice"):
        os.nice(10 if "training" in sys.argv else 5)  # Annotators come first.
    worker = Worker(cast(list[jobs.Lane], sys.argv[1:]))
    threading.Thread(target=worker.exit_with_server, args=(lifeline.take(),), daemon=True).start()
    worker.work()
