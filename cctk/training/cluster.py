"""Folds on a Ray cluster. This package travels with them, so nodes need only its libraries."""

import importlib.util
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cctk.errors import CctkError, InputError, UnavailableError
from cctk.models import registry
from cctk.models.base import Progress
from cctk.settings import PACKAGE
from cctk.training.folds import FoldResult, FoldTask, run_fold

ATTEMPTS = 4
POLL_SECONDS = 0.5

Report = Callable[[int, Progress], None]
"""Takes a fold's number and its progress. It raises to cancel."""

_connection = threading.Condition()
_users: Counter[str] = Counter()


def check(address: str) -> None:
    """Refuse at once what Ray would retry for minutes."""
    if importlib.util.find_spec("ray") is None:
        raise UnavailableError('A cluster needs Ray. Install it with: pip install "ray[client]"')
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(
            f'"{address}" is not a Ray address. Write ray://HOST:10001, or HOST:6379 on one of '
            "the cluster's own nodes."
        )
    try:
        socket.create_connection((host, int(port)), timeout=5).close()
    except OSError as error:
        raise UnavailableError(
            f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head`, "
            "or correct the address."
        ) from error


def run_folds(address: str, tasks: Iterable[FoldTask], report: Report) -> Iterator[FoldResult]:
    """All folds at once, each on a GPU of its own where there are any."""
    check(address)
    # Ray reads these as it is imported. By default it keeps trying to connect for minutes.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")
    import ray

    try:
        with _connected(address):
            yield from _spread(tasks, report)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise UnavailableError(
            f"The Ray cluster at {address} failed: {str(error).strip().splitlines()[-1]} "
            "Its nodes need the same Python, Ray and libraries as this machine. The finished "
            "folds are kept: retry the run."
        ) from error


class _Mailbox:
    """Carries progress back. If its node dies, the rest of it comes with the results."""

    def __init__(self) -> None:
        self._reports: list[tuple[int, Progress]] = []

    def put(self, fold: int, progress: Progress) -> None:
        self._reports.append((fold, progress))

    def take(self) -> list[tuple[int, Progress]]:
        taken, self._reports = self._reports, []
        return taken


def _spread(tasks: Iterable[FoldTask], report: Report) -> Iterator[FoldResult]:
    import ray

    mailbox = ray.remote(num_cpus=0, max_restarts=-1)(_Mailbox).remote()
    running = {_remote(task).remote(task, mailbox): task.fold for task in tasks}
    try:
        while running:
            done, _ = ray.wait(list(running), timeout=POLL_SECONDS)
            waiting = (next(iter(running.values())), Progress(0.0, "on the cluster"))
            for fold, progress in _collect(mailbox) or [waiting]:
                report(fold, progress)
            for reference in done:
                outcome = ray.get(reference)
                del running[reference]
                if isinstance(outcome, CctkError):
                    raise outcome
                yield outcome
    finally:
        for reference in running:
            ray.cancel(reference, force=True)


def _collect(mailbox: Any) -> list[tuple[int, Progress]]:
    import ray

    taking = mailbox.take.remote()
    with suppress(ray.exceptions.RayError):
        return ray.get(taking, timeout=2)
    return []


def _remote(task: FoldTask) -> Any:
    """Ray starts a fold again elsewhere when its node dies.

    It ends a GPU's worker after one fold, which frees the card, only if `num_gpus` is given here
    and not in `.options()`.
    """
    import ray

    wants_gpu = registry.entry(task.config.model).uses_torch and task.device in ("auto", "cuda")
    has_gpu = bool(ray.cluster_resources().get("GPU"))
    gpus = int(wants_gpu and has_gpu)
    return ray.remote(num_cpus=1, num_gpus=gpus, max_retries=ATTEMPTS - 1)(_run_on_node)


def _run_on_node(task: FoldTask, mailbox: Any) -> FoldResult | CctkError:
    sent_at = 0.0

    def report(progress: Progress) -> None:
        nonlocal sent_at
        if progress.train_loss is not None or time.monotonic() - sent_at > POLL_SECONDS:
            sent_at = time.monotonic()
            mailbox.put.remote(task.fold, progress)

    cache = Path(os.environ.get("CCTK_HOME") or Path.home() / ".cache" / "cctk", "cache")
    cache.mkdir(parents=True, exist_ok=True)
    try:
        result = run_fold(task, cache, report)
    except CctkError as error:
        return error
    return replace(result, hardware=f"{result.hardware}, on a Ray cluster")


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """A process has one connection. Runs for the same cluster share it, and others wait."""
    import ray

    with _connection:
        _connection.wait_for(lambda: set(+_users) <= {address})
        if not _users[address]:
            package = {"py_modules": [str(PACKAGE)], "excludes": ["_app", "__pycache__"]}
            try:
                ray.init(address, runtime_env=package, log_to_driver=False, logging_level="ERROR")
            except RuntimeError as error:  # No head answers, or its versions differ.
                raise ConnectionError(str(error).partition("\n")[0]) from error
        _users[address] += 1
    try:
        yield
    finally:
        with _connection:
            _users[address] -= 1
            if not _users[address]:
                ray.shutdown()
            _connection.notify_all()
