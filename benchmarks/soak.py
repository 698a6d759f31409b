"""A crowd rates, a researcher browses and a model trains, while the server is killed now and then.

    python -m benchmarks.soak cat_small.csv [--minutes 20] [--kills 5]

It fails unless every acknowledged rating is stored once, and the server's memory stays flat. The
kills all come in the first half, so that one process lives through the second.
"""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Error

from benchmarks.programs import browser_page
from benchmarks.running import all_hold, as_command
from benchmarks.simulated_annotator import SimulatedAnnotator, at_work, is_stored_as_told
from benchmarks.workspaces import imported, new_workspace
from cctk.models.config import RunConfig
from cctk.services.annotation import invites
from cctk.services.runs import run_queue, runs
from tests.factories import make_study
from tests.harness import Server, go_to, settle
from tests.toy_comments import TINY_BERT

SECONDS_A_RATING = 6
SECONDS_A_PAGE = 10
FLAT = 1.03
"""The most that memory may grow from the middle third of the last process's life to the last."""


def browse(url, stop):
    """Returns how many pages were drawn, and how many were not."""
    drawn, missed, needs_loading = 0, 0, True
    with browser_page() as page:
        for title in cycle(["Monitor", "Agreement", "Switches", "Dataset", "Annotators"]):
            try:
                if needs_loading:
                    page.goto(f"{url}/?study=crowd")
                    settle(page)
                go_to(page, title)
                drawn, needs_loading = drawn + 1, False
            except Error:  # The server was killed.
                missed, needs_loading = missed + 1, True
            if stop.wait(SECONDS_A_PAGE):
                break
    return drawn, missed


def kill_then_watch(server, kills, seconds):
    """Returns the last process's resident memory in MB, once a second."""
    start = time.monotonic()
    for kill in range(1, kills + 1):
        time.sleep(max(start + kill * seconds / 2 / kills - time.monotonic(), 0))
        server.kill()
        server.start()
    process, memory = psutil.Process(server.process.pid), []
    while time.monotonic() < start + seconds or len(memory) < 3:
        memory.append(process.memory_info().rss / 1e6)
        time.sleep(1)
    return memory


def report(study, crowd, memory):
    told = sum(len(person.acknowledged) for person in crowd)
    print(f"{len(crowd)} annotators, {told:,} ratings acknowledged")
    print(f"requests retried: {sum(len(person.failures) for person in crowd):,}")
    thirds = [np.median(third) for third in np.array_split(memory, 3)]
    print("server memory by thirds of its last life:", ", ".join(f"{mb:.0f} MB" for mb in thirds))
    print(f"last third over the middle one: {thirds[2] / thirds[1]:.3f} (at most {FLAT})")
    return {
        "the stored ratings are exactly those, once each": is_stored_as_told(study, crowd),
        "memory is flat": thirds[2] <= FLAT * thirds[1],
    }


def main(
    data: Path,
    minutes: float = 20,
    annotators: int = 100,
    kills: int = 5,
    model: str = "bert",
    encoder: str = TINY_BERT,
    folds: int = 20,
):
    seconds = 60 * minutes
    size = math.ceil(annotators * seconds / SECONDS_A_RATING / 8)
    with new_workspace() as workspace:
        config = RunConfig(model, encoder=encoder, folds=folds)
        [run] = run_queue.queue(imported(workspace, data, "training"), [config])
        texts = [f"comment {n} " * 20 for n in range(size)]
        study = make_study(workspace, name="crowd", texts=texts)
        link = invites.open_link(study).path
        with Server() as server, ThreadPoolExecutor(1) as pool:
            crowd = [SimulatedAnnotator(server.url, link, n) for n in range(annotators)]
            with at_work(crowd, SECONDS_A_RATING) as stop:
                browsing = pool.submit(browse, server.url, stop)
                memory = kill_then_watch(server, kills, seconds)
            drawn, missed = browsing.result()
            print(f"{minutes:g} minutes, {kills} kills, {drawn} pages drawn, {missed} missed")
            run = runs.get(workspace, run.pk)
        print(f"training: {run.status}, {len(run.folds)} of {folds} folds")
        print(f"tracebacks in the server's log: {server.log.count('Traceback')}")
        checks = report(study, crowd, memory) | {"training did not fail": run.status != "failed"}
    return all_hold(checks)


if __name__ == "__main__":
    as_command(main)
