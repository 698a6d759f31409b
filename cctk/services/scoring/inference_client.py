"""The server's line to the inference process, which is started on first use and if it has died."""

import itertools
import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from cctk.errors import UnavailableError

MAX_WAITING = 512
PATIENCE_SECONDS = 600
"""A model's first prediction may have to download its encoder."""

Comment = tuple[str, str]
"""A text and its parent."""

_starting = threading.Lock()
_running: list["_Process"] = []


def submit(folder: Path, comments: Sequence[Comment], levels: bool = False) -> Future[list[float]]:
    """Ask the model in this folder for a few probabilities or levels, without waiting."""
    with _starting:
        if not _running or not _running[0].is_alive:
            _running[:] = [_Process()]
        process = _running[0]
    return process.submit(folder, comments, levels)


def predict(
    folder: Path, comments: Sequence[Comment], levels: bool = False, *, at_once: int = 8
) -> list[float]:
    """Wait for the answers, asking for a few at a time so that other callers get turns."""
    answers = []
    for start in range(0, len(comments), at_once):
        try:
            asked = submit(folder, comments[start : start + at_once], levels)
            answers += asked.result(PATIENCE_SECONDS)
        except TimeoutError as error:
            raise UnavailableError("The model is taking too long. Try again later.") from error
    return answers


class _Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "cctk.worker.inference"]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[list[float]]] = {}
        self._writing = threading.Lock()
        self.is_alive = True
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(
        self, folder: Path, comments: Sequence[Comment], levels: bool
    ) -> Future[list[float]]:
        assert self._child.stdin
        future: Future[list[float]] = Future()
        future.set_running_or_notify_cancel()
        with self._writing:
            if not self.is_alive:
                raise _died()
            if len(self._waiting) >= MAX_WAITING:
                raise UnavailableError("Too many comments are waiting to be scored. Try again.")
            number = next(self._numbers)
            self._waiting[number] = future
            line = json.dumps([number, str(folder), comments, levels])
            with suppress(OSError):  # It has died, and `_listen` is about to say so.
                self._child.stdin.write(f"{line}\n".encode())
                self._child.stdin.flush()
        return future

    def _listen(self) -> None:
        assert self._child.stdout
        with suppress(ValueError):  # Killed in the middle of a line.
            for line in self._child.stdout:
                number, answers, error = json.loads(line)
                if error:
                    self._waiting.pop(number).set_exception(UnavailableError(error))
                else:
                    self._waiting.pop(number).set_result(answers)
        self._child.kill()
        with self._writing, suppress(OSError), self._child:
            self.is_alive = False
        for future in self._waiting.values():
            future.set_exception(_died())


def _died() -> UnavailableError:
    return UnavailableError(
        "The process that runs the models stopped, perhaps for lack of memory. Try again: the "
        "next comment starts a new one."
    )
