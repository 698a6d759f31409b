"""A crowd rates, a researcher browses and a model trains, while the server is killed five times.

    python -m benchmarks.soak cat_small.csv [--minutes 20]

It fails unless every acknowledged rating is stored once, and the server's memory stays flat. The
kills all come in the first half, so that one process lives through the second.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Error, sync_playwright

from benchmarks.simulated_annotator import SimulatedAnnotator
from cctk.models.config import RunConfig
from cctk.services.annotation import invites
from cctk.services.runs import run_queue, runs
from cctk.services.study import studies
from cctk.services.transfer.imports import import_files
from cctk.services.workspace.workspace import open_workspace
from tests.crowd import stored
from tests.factories import make_study
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium, go_to, settle

KILLS = 5
SECONDS_A_RATING = 6
SECONDS_A_PAGE = 10
FLAT = 1.03
"""The most that memory may grow from the middle third of the last process's life to the last."""


def browse(url, stop):
    """Returns how many pages were drawn, and how many were not."""
    drawn, missed, needs_loading = 0, 0, True
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = browser.new_page()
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


def kill_then_watch(server, seconds):
    """Returns the last process's resident memory in MB, once a second."""
    start = time.monotonic()
    for kill in range(1, KILLS + 1):
        time.sleep(max(start + kill * seconds / 2 / KILLS - time.monotonic(), 0))
        server.kill()
        server.start()
    process, memory = psutil.Process(server.process.pid), []
    while time.monotonic() < start + seconds:
        memory.append(process.memory_info().rss / 1e6)
        time.sleep(1)
    return memory


def report(study, crowd, memory):
    told = sorted((p.name, text, code) for p in crowd for text, code in p.acknowledged.items())
    is_exact = sorted(stored(study)) == told
    print(f"{len(crowd)} annotators, {len(told):,} ratings acknowledged")
    print(f"requests retried: {sum(len(person.failures) for person in crowd):,}")
    print(f"the stored ratings are exactly those, once each: {is_exact}")
    thirds = [np.median(third) for third in np.array_split(memory, 3)]
    print("server memory by thirds of its last life:", ", ".join(f"{mb:.0f} MB" for mb in thirds))
    print(f"last third over the middle one: {thirds[2] / thirds[1]:.3f} (at most {FLAT})")
    return is_exact and thirds[2] <= FLAT * thirds[1]


def soak(options):
    workspace, seconds, stop = open_workspace(), 60 * options.minutes, threading.Event()
    import_files(workspace, "training", [options.data])
    config = RunConfig("bert", encoder=options.encoder, folds=options.folds)
    [run] = run_queue.queue(studies.get(workspace, "training"), [config])
    size = int(options.annotators * seconds / SECONDS_A_RATING / 8)
    study = make_study(workspace, name="crowd", texts=[f"comment {n} " * 20 for n in range(size)])
    link = invites.open_link(study).path
    with Server() as server, ThreadPoolExecutor(options.annotators + 1) as pool:
        crowd = [SimulatedAnnotator(server.url, link, n) for n in range(options.annotators)]
        working = [pool.submit(person.work, SECONDS_A_RATING, stop) for person in crowd]
        browsing = pool.submit(browse, server.url, stop)
        try:
            memory = kill_then_watch(server, seconds)
        finally:
            stop.set()
        for future in working:
            future.result()
        drawn, missed = browsing.result()
        print(f"{options.minutes:g} minutes, {KILLS} kills, {drawn} pages drawn, {missed} missed")
        run = runs.get(workspace, run.pk)
    print(f"training: {run.status}, {len(run.folds)} of {config.folds} folds")
    print(f"tracebacks in the server's log: {server.log.count('Traceback')}")
    return report(study, crowd, memory) and run.status != "failed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--annotators", type=int, default=100)
    parser.add_argument("--encoder", default="google/bert_uncased_L-2_H-128_A-2")
    parser.add_argument("--folds", type=int, default=20)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CCTK_HOME"] = home
        return soak(parser.parse_args())


if __name__ == "__main__":
    sys.exit(not main())
