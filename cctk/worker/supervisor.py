"""Keeping the worker processes alive for as long as the server runs."""

import subprocess
import sys
import threading
from contextlib import AbstractContextManager
from functools import partial

from cctk.services.background.jobs import Lane
from cctk.worker.runner import alongside

PROCESSES: tuple[tuple[Lane, ...], ...] = (("training",), ("short", "cluster"))
CHECK_SECONDS = 2.0


def workers() -> AbstractContextManager[None]:
    return alongside(*(partial(_supervise, lanes) for lanes in PROCESSES))


def _supervise(lanes: tuple[Lane, ...], stop: threading.Event) -> None:
    # The pause also lets the server answer its first page before the workers load their libraries.
    while not stop.wait(CHECK_SECONDS / 2):
        command = [sys.executable, "-P", "-m", "cctk.worker", *lanes]
        # Leaving the block closes the pipe, which tells the worker to go, and waits for it.
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            while process.poll() is None and not stop.wait(CHECK_SECONDS):
                pass
