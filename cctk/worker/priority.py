"""Training gives way to annotators."""

import os
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

CROWD = 10
"""With fewer people rating, the server is seldom busy, and training need not risk starving."""


def give_way(job_threads: Collection[threading.Thread]) -> None:
    """Let these threads, and those of their libraries, run only on a core that nothing else wants.

    A thread that is merely nice still finishes its time slice first, and a request would meet
    that wait each time the server wakes. This cannot be undone, so it lasts until the job ends.
    Python's other threads keep their priority, since one of them sends the heartbeat.
    """
    if sys.platform != "linux":
        return
    kept = {thread.native_id for thread in threading.enumerate() if thread not in job_threads}
    for thread_id in (int(task.name) for task in Path("/proc/self/task").iterdir()):
        if thread_id not in kept:
            with suppress(OSError):  # It has ended meanwhile, or a sandbox forbids this.
                os.sched_setscheduler(thread_id, os.SCHED_IDLE, os.sched_param(0))
