"""Time and peak memory of `cctk import` on a CSV of one row a rating, while annotators rate.

    python -m benchmarks.import_speed [--ratings 100000 1000000] [--annotators 10]

Each row repeats its comment and parent, about 360 characters as in the CAT data. The baseline is
pandas' `read_csv` and `to_sql` into one SQLite table: no checks, no indexes, one transaction.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.simulated_annotator import SimulatedAnnotator
from cctk.schemes.scheme import ARMS
from cctk.services.annotation import invites
from cctk.services.study import studies
from cctk.services.transfer import imports
from cctk.services.workspace.workspace import open_workspace
from tests.harness import Server

RATINGS_A_COMMENT = 10
POOL = 100
SETTLE_SECONDS = 5
"""A new server's workers are still loading their libraries, on the same cores."""
BASELINE = (
    "import sqlite3, sys, pandas; "
    "pandas.read_csv(sys.argv[1], dtype=str).to_sql('r', sqlite3.connect(sys.argv[2]))"
)


def write_ratings(path: Path, ratings: int) -> None:
    random = np.random.default_rng(0)
    words = [f"w{'aeiou'[n % 5]}{n}" for n in range(5000)] + ["café,", '""so""', "\n", "🙂"]
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write("comment_id,text,parent,arm,annotator,code\n")
        for comment in range(ratings // RATINGS_A_COMMENT):
            picks = random.integers(len(words), size=(2, 27)).tolist()
            text, parent = (" ".join([words[pick] for pick in row]) for row in picks)
            people = random.choice(POOL, RATINGS_A_COMMENT, replace=False).tolist()
            codes = random.integers(4, size=RATINGS_A_COMMENT).tolist()
            for arm, person, code in zip(cycle(ARMS), people, codes):
                file.write(f'c{comment},"{text}","{parent}",{arm},{arm}-{person},{code}\n')


def measure(*arguments: object) -> tuple[float, float, float, float | None]:
    """A Python process's wall seconds, CPU seconds and peak GB, start-up included; and the seconds
    from its first line of progress, which comes before a file is read, to its exit."""
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with process.stderr as progress:
        lines = [time.perf_counter() for _ in progress]
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    end, cpu = time.perf_counter(), usage.ru_utime + usage.ru_stime
    return end - start, cpu, usage.ru_maxrss / 1e6, end - lines[0] if lines else None


def run(ratings: int, annotators: int, folder: Path) -> None:
    os.environ["CCTK_HOME"] = str(folder / "workspace")
    path, unrated = folder / "ratings.csv", folder / "comments.csv"
    write_ratings(path, ratings)
    unrated.write_text("text\n" + "".join(f"comment {n}\n" for n in range(2000)))
    imports.import_files(open_workspace(), "study", [unrated])
    command = ("-m", "cctk", "import", path, "--study", "study")
    print(f"{ratings:,} ratings, {path.stat().st_size / 1e6:.0f} MB")
    figures = {"pandas, to one table": measure("-c", BASELINE, path, folder / "baseline.sqlite3")}
    if annotators:
        links = invites.personal(studies.get(open_workspace(), "study"), annotators)
        with Server() as server:
            crowd = [SimulatedAnnotator(server.url, link.path, n) for n, link in enumerate(links)]
            stop = threading.Event()
            for annotator in crowd:
                annotator.join()
            with ThreadPoolExecutor(annotators) as pool:
                working = [pool.submit(annotator.work, 1, stop) for annotator in crowd]
                try:
                    time.sleep(SETTLE_SECONDS)
                    figures["cctk import"] = measure(*command)
                finally:
                    stop.set()
            for work in working:
                work.result()
        errors = sum(len(annotator.failures) for annotator in crowd)
        waits = sorted(seconds for annotator in crowd for seconds in annotator.seconds)
        print(
            f"  {annotators} annotators: {len(waits)} ratings, {errors} "
            f"errors, median {statistics.median(waits):.3f} s, "
            f"p95 {waits[int(0.95 * len(waits))]:.3f} s, slowest {waits[-1]:.3f} s"
        )
    else:
        figures["cctk import"] = measure(*command)
    figures["the same file again"] = measure(*command)
    (folder / "one.csv").write_text("text\nhello\n")
    figures["one row: start-up"] = measure(*command[:3], folder / "one.csv", "--study", "one")
    baseline = figures["pandas, to one table"][1]
    for name, (wall, cpu, memory, working) in figures.items():
        print(
            f"  {name:<22}{wall:6.1f} s, CPU {cpu:5.1f} s ({cpu / baseline:.1f}×), {memory:.2f} GB"
            + (f"; {working:.1f} s after start-up" if working else "")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--annotators", type=int, default=10)
    arguments = parser.parse_args()
    for ratings in arguments.ratings:
        with tempfile.TemporaryDirectory() as folder:
            run(ratings, arguments.annotators, Path(folder))


if __name__ == "__main__":
    main()
