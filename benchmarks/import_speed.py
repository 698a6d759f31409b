"""Time and peak memory of `cctk import` on a CSV of one row a rating, while annotators rate.

    python -m benchmarks.import_speed [--ratings 100000] [--growth 10] [--annotators 10]

Each row repeats its comment and parent, about 360 characters as in the CAT data. The baseline is
pandas' `read_csv` and `to_sql` into one SQLite table: no checks, no indexes, one transaction.
The import waits `--settle` seconds, while a new server's workers load their libraries.
"""

import os
import statistics
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.running import as_command
from benchmarks.simulated_annotator import SimulatedAnnotator, at_work
from benchmarks.workspaces import imported, new_workspace
from cctk.schemes.scheme import ARMS
from cctk.services.annotation import invites
from cctk.services.workspace.workspace import Workspace
from tests.harness import Server

RATINGS_A_COMMENT = 10
POOL = 100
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


def compare(ratings: int, annotators: int, settle: float, workspace: Workspace) -> None:
    folder = workspace.home.parent
    path, unrated = folder / "ratings.csv", folder / "comments.csv"
    write_ratings(path, ratings)
    unrated.write_text("text\n" + "".join(f"comment {n}\n" for n in range(2000)))
    study = imported(workspace, unrated)
    command = ("-m", "cctk", "import", path, "--study", "study")
    print(f"{ratings:,} ratings, {path.stat().st_size / 1e6:.0f} MB")
    figures = {"pandas, to one table": measure("-c", BASELINE, path, folder / "baseline.sqlite3")}
    if annotators:
        links = invites.personal(study, annotators)
        with Server() as server:
            crowd = [SimulatedAnnotator(server.url, link.path, n) for n, link in enumerate(links)]
            for annotator in crowd:
                annotator.join()
            with at_work(crowd, 1):
                time.sleep(settle)
                figures["cctk import"] = measure(*command)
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


def main(ratings: int = 100_000, growth: int = 10, annotators: int = 10, settle: float = 5) -> None:
    for size in sorted({ratings, ratings * growth}):
        with new_workspace() as workspace:
            compare(size, annotators, settle, workspace)


if __name__ == "__main__":
    as_command(main)
