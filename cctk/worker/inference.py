"""`python -m cctk.worker.inference`: predict for comments until standard input closes.

Each line in is `[number, folder, comments, levels]`, and each line out `[number, answers, error]`.
No comment is kept, though the vectors of recent ones are, in memory.
"""

import gc
import json
import logging
import os
import queue
import signal
import sys
import threading
import time
from collections import deque
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple, TextIO

from cctk.errors import CctkError, describe
from cctk.models.saved import load_model
from cctk.models.scorer import Scorer
from cctk.worker import lifeline

WARM_MODELS = 8
BATCH_COMMENTS = 32
LINGER_SHARE = 0.03

log = logging.getLogger(__name__)


@lru_cache(maxsize=WARM_MODELS)
def _warm(folder: str) -> Scorer:
    model = load_model(folder)
    model.prepare_to_serve()
    return Scorer(model)


class Request(NamedTuple):
    number: int
    folder: str
    comments: list[list[str]]
    """Each a text and its parent."""
    levels: bool = False
    """Whether to answer with levels, in place of probabilities."""


def serve(inbox: queue.SimpleQueue[Request], replies: TextIO) -> None:
    """Answer the requests that are waiting as one batch. Models take turns, a batch each."""
    waiting: dict[tuple[str, bool], deque[Request]] = {}
    while True:
        while not waiting or not inbox.empty():
            request = inbox.get()
            waiting.setdefault((request.folder, request.levels), deque()).append(request)
        kind = next(iter(waiting))
        line, batch, size = waiting.pop(kind), [], 0
        while line and size < BATCH_COMMENTS:
            batch.append(line.popleft())
            size += len(batch[-1].comments)
        if line:
            waiting[kind] = line
        started = time.monotonic()
        replies.writelines(f"{json.dumps(reply)}\n" for reply in _answer(*kind, batch))
        replies.flush()
        if len(batch) > 1 and not waiting:  # Let these callers' next requests share a batch too.
            time.sleep(min(LINGER_SHARE * (time.monotonic() - started), 0.05))


def _answer(folder: str, levels: bool, batch: list[Request]) -> list[list[Any]]:
    texts, parents = zip(*(pair for request in batch for pair in request.comments), strict=True)
    try:
        scorer = _warm(folder)
        answers = iter((scorer.levels if levels else scorer.score_many)(texts, parents))
    except Exception as error:
        if not isinstance(error, CctkError):
            log.exception("Scoring with %s failed", folder)
        return [[request.number, None, describe(error)] for request in batch]
    return [[request.number, [next(answers) for _ in request.comments], None] for request in batch]


def _listen(inbox: queue.SimpleQueue[Request], pipe: BinaryIO) -> None:
    try:
        for line in pipe:
            inbox.put(Request(*json.loads(line)))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and that stops us.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no reply.
    if hasattr(os, "nice"):
        os.nice(2)  # After annotators, and before jobs.
    gc.set_threshold(100_000)  # Importing torch makes many objects, and next to no garbage.
    inbox: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, lifeline.take()), daemon=True).start()
    serve(inbox, replies)


if __name__ == "__main__":
    main()
