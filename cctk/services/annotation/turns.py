"""Group commit: the joins and exchanges that queued during one write to disk share the next.

A busy server then waits for the disk once a group, and not once a rating.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cctk.errors import UnavailableError
from cctk.services.annotation.desk import Desk, open_desk
from cctk.services.workspace.workspace import Workspace

_Result = TypeVar("_Result")
_Turn = tuple[Callable[[Desk], Any], Future[Any]]


@dataclass(frozen=True)
class _Line:
    waiting: deque[_Turn] = field(default_factory=deque)
    serving: threading.Lock = field(default_factory=threading.Lock)


_lines: dict[tuple[Workspace, int], _Line] = {}


def take_turn(workspace: Workspace, study_pk: int, task: Callable[[Desk], _Result]) -> _Result:
    """Run the task at the study's desk, and return its result once that is committed."""
    line = _lines.setdefault((workspace, study_pk), _Line())
    outcome: Future[_Result] = Future()
    line.waiting.append((task, outcome))
    with line.serving:
        if not outcome.done():
            _serve(workspace, study_pk, [line.waiting.popleft() for _ in range(len(line.waiting))])
    return outcome.result()


def _serve(workspace: Workspace, study_pk: int, group: list[_Turn]) -> None:
    try:
        with open_desk(workspace, study_pk) as desk:
            results = [task(desk) for task, _ in group]
    except Exception as error:
        for turn in group:
            if len(group) == 1 or isinstance(error, UnavailableError):
                turn[1].set_exception(error)
            else:  # Nothing was stored. One person's fault must not fail the others.
                _serve(workspace, study_pk, [turn])
    else:
        for (_, outcome), result in zip(group, results, strict=True):
            outcome.set_result(result)
