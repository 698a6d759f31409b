"""A crowd of simulated annotators joins a study and rates, while a model trains.

    python -m benchmarks.crowd_load cat_small.csv [--launch] [--servers 2]

By default 500 annotators join within `--seconds` and give `--rate` ratings a second to 3,000
comments. In a launch, 300 click at once on 400 comments, and a third leave.
The model trains on that file. Two servers need one PostgreSQL, named by CCTK_DATABASE_URL.
It exits with 1 if anything that it checks does not hold.
"""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from benchmarks.programs import cpu_used
from benchmarks.running import all_hold, as_command
from benchmarks.simulated_annotator import SimulatedAnnotator, is_stored_as_told
from benchmarks.workspaces import imported, new_workspace
from cctk.models.config import RunConfig
from cctk.services.annotation import invites, monitor, people
from cctk.services.runs import run_queue, runs
from cctk.services.study import setup
from tests.factories import make_study
from tests.harness import Server, wait_until

TARGET_RATE, TARGET_P95_MS = 100, 100
LAUNCH_SECONDS_A_RATING, LAUNCH_CAP, LAUNCH_MOST_SECONDS = 3, 50, 300


def start_training(study, model, loading):
    """In the server's own worker, as the Training page does."""
    [run] = run_queue.queue(study, [RunConfig(model, folds=20)], "cpu")
    wait_until(lambda: runs.get(study.workspace, run.pk).status != "queued", 120)
    time.sleep(loading)  # For it to load its libraries.
    return run


def cpu_seconds(servers):
    """Those used by the servers, by their workers, and by the whole machine."""
    own = [psutil.Process(server.process.pid) for server in servers]
    workers = [child for process in own for child in process.children(recursive=True)]
    return np.array([cpu_used(own), cpu_used(workers), sum(psutil.cpu_times()[:3])])


def steady(crowd, seconds, asked_rate):
    """People join evenly, and then all go on rating for as long again."""
    stop, start = threading.Event(), time.monotonic()

    def take_part(place, person):
        time.sleep(seconds * place / len(crowd))
        person.join()
        person.work(len(crowd) / asked_rate, stop)

    with ThreadPoolExecutor(len(crowd)) as pool:
        results = pool.map(take_part, range(len(crowd)), crowd)
        time.sleep(2 * seconds)
        stop.set()
        list(results)
    saved = np.concatenate([person.acknowledged_at for person in crowd]) - start
    rate = np.sum((seconds < saved) & (saved <= 2 * seconds)) / seconds
    print(f"{len(crowd)} joined within {seconds:g} s, then {rate:.0f} ratings a second")
    return {
        f"at least {TARGET_RATE} ratings a second": rate >= TARGET_RATE,
        f"a p95 of at most {TARGET_P95_MS} ms": np.percentile(route_ms(crowd), 95) <= TARGET_P95_MS,
    }


def all_at_once(study, crowd):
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
    return {
        "no error": not failures,
        "the stored ratings are exactly those acknowledged": is_stored_as_told(study, crowd),
    }


def main(
    data: Path,
    launch: bool = False,
    model: str = "bert",
    annotators: int | None = None,
    comments: int | None = None,
    rate: float = 105,
    seconds: float = 60,
    servers: int = 1,
):
    annotators = annotators or (300 if launch else 500)
    texts = [f"comment {n} " * 20 for n in range(comments or (400 if launch else 3000))]
    with new_workspace() as workspace, ExitStack() as stack:
        study = make_study(workspace, texts=texts)
        study = setup.change(study, target=5, cap=LAUNCH_CAP if launch else 0)
        link = invites.open_link(study).path
        serving = [stack.enter_context(Server()) for _ in range(servers)]
        crowd = [SimulatedAnnotator(serving[n % servers].url, link, n) for n in range(annotators)]
        run = start_training(imported(workspace, data, "training"), model, min(seconds, 15))
        before, start = cpu_seconds(serving), time.perf_counter()
        checks = all_at_once(study, crowd) if launch else steady(crowd, seconds, rate)
        used = (cpu_seconds(serving) - before) / (time.perf_counter() - start)
        checks |= report(study, crowd)
        checks["the model trained throughout"] = runs.get(workspace, run.pk).status == "running"
    print("cores in use: server {:.2f}, training {:.2f}, machine {:.2f}".format(*used))
    return all_hold(checks)


if __name__ == "__main__":
    as_command(main)
