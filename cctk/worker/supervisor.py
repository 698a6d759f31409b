"""Keeping the worker processes alive for as long as the server runs."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cctk.services.background.jobs import Lane

PROCESSES: tuple[tuple[Lane, ...], ...] = (("training",), ("short", "cluster"))
CHECK_SECONDS = 2.0


@contextmanager
def workers() -> Iterator[None]:
    stop = threading.Event()
    threads = [
        threading.Thread(target=_supervise, args=(lanes, stop), daemon=True) for lanes in PROCESSES
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _supervise(lanes: tuple[Lane, ...], stop: threading.Event) -> None:
    # The pause also lets the server answer its first page before the workers load their libraries.
    while not stop.wait(CHECK_SECONDS / 2):
        command = [sys.executable, "-P", "-m", "cctk.worker", *lanes]
        # Leaving the block closes the pipe, which tells the worker to go, and waits for it.
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            while process.poll() is None and not stop.wait(CHECK_SECONDS):
                pass
