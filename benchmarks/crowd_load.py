"""A crowd of simulated annotators joins a study and rates, while a model trains.

    python -m benchmarks.crowd_load cat_small.csv [--launch] [--servers 2]

The model trains on that file. Two servers need one PostgreSQL, named by CCTK_DATABASE_URL.
It exits with 1 if anything that it checks does not hold.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.simulated_annotator import SimulatedAnnotator
from cctk.models.config import RunConfig
from cctk.services.annotation import invites, monitor, people
from cctk.services.runs import run_queue, runs
from cctk.services.study import setup, studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import open_workspace
from tests.crowd import stored
from tests.factories import make_study
from tests.harness import Server, wait_until

TARGET_RATE, TARGET_P95_MS = 100, 100
LAUNCH_SECONDS_A_RATING, LAUNCH_CAP, LAUNCH_MOST_SECONDS = 3, 50, 300


def start_training(workspace, path, model):
    """In the server's own worker, as the Training page does."""
    import_files(workspace, "training", [path], ImportOptions())
    [run] = run_queue.queue(studies.get(workspace, "training"), [RunConfig(model, folds=20)], "cpu")
    wait_until(lambda: runs.get(workspace, run.pk).status == "running", 120)
    time.sleep(15)  # For it to load its libraries.
    return run


def cpu_seconds(servers):
    """Those used by the servers, by their workers, and by the whole machine."""
    own = [psutil.Process(server.process.pid) for server in servers]
    workers = [child for process in own for child in process.children(recursive=True)]
    used = [sum(sum(each.cpu_times()[:2]) for each in group) for group in (own, workers)]
    return np.array([*used, sum(psutil.cpu_times()[:3])])


def steady(_study, crowd, options):
    """People join evenly, and then all go on rating for as long again."""
    stop, start = threading.Event(), time.monotonic()

    def take_part(place, person):
        time.sleep(options.seconds * place / len(crowd))
        person.join()
        person.work(len(crowd) / options.rate, stop)

    with ThreadPoolExecutor(len(crowd)) as pool:
        results = pool.map(take_part, range(len(crowd)), crowd)
        time.sleep(2 * options.seconds)
        stop.set()
        list(results)
    saved = np.concatenate([person.acknowledged_at for person in crowd]) - start
    rate = np.sum((options.seconds < saved) & (saved <= 2 * options.seconds)) / options.seconds
    print(f"{len(crowd)} joined within {options.seconds:g} s, then {rate:.0f} ratings a second")
    return {
        f"at least {TARGET_RATE} ratings a second": rate >= TARGET_RATE,
        f"a p95 of at most {TARGET_P95_MS} ms": np.percentile(route_ms(crowd), 95) <= TARGET_P95_MS,
    }


def launch(study, crowd, _options):
    """Everyone clicks at once, and a third leave without a word, after one rating at most."""
    stop, start, leavers = threading.Event(), time.monotonic(), set(crowd[::3])
    gate = threading.Barrier(len(crowd))

    def take_part(person):
        gate.wait()
        person.join()
        if person not in leavers:
            person.work(LAUNCH_SECONDS_A_RATING, stop)
        elif len(person.hand) > 1 and person.random.random() < 0.5:
            person.answer()
            person.exchange()

    (timer := threading.Timer(LAUNCH_MOST_SECONDS, stop.set)).start()
    try:
        with ThreadPoolExecutor(len(crowd)) as pool:
            list(pool.map(take_part, crowd))
    finally:
        timer.cancel()
    print(f"{len(crowd)} clicked at once and {len(leavers)} left")
    print(f"it was over after {time.monotonic() - start:.0f} s")
    statuses = people.table(study).set_index("annotator")["status"]
    print("statuses:", dict(Counter(statuses)))
    progress, stayers = monitor.measure(study), set(crowd) - leavers
    paid = set(statuses.index[statuses == "finished"])
    return {
        "every comment is complete": progress.complete == progress.comments,
        "no surplus rating": monitor.surplus(study).empty,
        "finished are exactly those who stayed and rated": paid
        == {person.name for person in stayers if person.acknowledged},
    }


def route_ms(crowd):
    return 1000 * np.concatenate([person.seconds for person in crowd])


def report(study, crowd):
    joins = [1000 * person.join_seconds for person in crowd if person.join_seconds]
    for name, taken in (("rating route", route_ms(crowd)), ("link to first screen", joins)):
        median, p95, p99 = np.percentile(taken, [50, 95, 99])
        print(
            f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms, p99 {p99:.1f} ms, n {len(taken):,}"
        )
    failures = Counter(failure for person in crowd for failure in person.failures)
    print(f"errors: {failures.total()}", *failures)
    told = [(p.name, text, code) for p in crowd for text, code in p.acknowledged.items()]
    return {
        "no error": not failures,
        "the stored ratings are exactly those acknowledged": sorted(stored(study)) == sorted(told),
    }


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--launch", action="store_true", help=launch.__doc__)
    parser.add_argument("--model", default="bert")
    parser.add_argument("--annotators", type=int, help="500, or 300 for a launch")
    parser.add_argument("--comments", type=int, help="3,000, or 400 for a launch")
    parser.add_argument("--rate", type=float, default=105, help="ratings a second")
    parser.add_argument("--seconds", type=float, default=60, help="within which people join")
    parser.add_argument("--servers", type=int, default=1)
    options = parser.parse_args()
    options.annotators = options.annotators or (300 if options.launch else 500)
    options.comments = options.comments or (400 if options.launch else 3000)
    return options


def main():
    options = parse_options()
    with ExitStack() as stack:
        os.environ["CCTK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        workspace = open_workspace()
        study = make_study(workspace, texts=[f"comment {n} " * 20 for n in range(options.comments)])
        study = setup.change(study, target=5, cap=LAUNCH_CAP if options.launch else 0)
        link = invites.open_link(study).path
        servers = [stack.enter_context(Server()) for _ in range(options.servers)]
        urls = enumerate(islice(cycle(server.url for server in servers), options.annotators))
        crowd = [SimulatedAnnotator(url, link, seed) for seed, url in urls]
        run = start_training(workspace, options.data, options.model)
        before, start = cpu_seconds(servers), time.perf_counter()
        checks = (launch if options.launch else steady)(study, crowd, options)
        used = (cpu_seconds(servers) - before) / (time.perf_counter() - start)
        checks |= report(study, crowd)
        checks["the model trained throughout"] = runs.get(workspace, run.pk).status == "running"
    print("cores in use: server {:.2f}, training {:.2f}, machine {:.2f}".format(*used))
    for claim, holds in checks.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return all(checks.values())


if __name__ == "__main__":
    sys.exit(not main())
