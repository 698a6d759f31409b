"""Whether any command grows faster than its study, and how long a deletion holds up a rating.

    python -m benchmarks.growth [--ratings 50000]

Each command runs on simulated ratings, and then on ten times as many. The baseline is the smaller
run: a command fails if its CPU time grows over twenty times. All run in this process, after a turn
on a tiny study, since Python's start-up varies by as much as the smaller runs take.
"""

import argparse
import io
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from benchmarks.import_speed import write_ratings
from cctk import cli
from cctk.services.annotation import invites
from cctk.services.workspace.workspace import open_workspace
from tests.crowd import Person, answer
from tests.factories import make_study

TINY = 200
MOST_GROWTH = 20
COMMANDS = [
    "import {ratings} --study {study}",
    "agreement {study} --by-annotator",
    "switches {study}",
    "adjudicate {study} --arm context",
    "monitor {study}",
    "report {study} --out {out}.html",
    "export {study} ratings --out {out}.csv",
    "export {study} labels --out {out}.csv",
    "export {study} archive --out {out}.zip",
    "copy {study} copy-of-{study}",
    "annotator erase {study} context-1 --yes",
    "delete {study} --yes",
]


def cpu_seconds(ratings: int, folder: Path) -> dict[str, float]:
    names = {"study": ratings, "ratings": folder / "ratings.csv", "out": folder / "out"}
    write_ratings(folder / "ratings.csv", ratings)
    seconds = {}
    for command in COMMANDS:
        arguments = [word.format(**names) for word in command.split()]
        if command.startswith("delete"):
            seconds[command] = while_someone_rates(arguments, ratings)
        else:
            seconds[command] = measure(arguments)
    return seconds


def measure(arguments: list[str]) -> float:
    said, start = io.StringIO(), time.process_time()
    try:
        with redirect_stdout(said), redirect_stderr(said):
            cli.main(arguments)
    except SystemExit as ended:
        if ended.code:
            sys.exit(said.getvalue())
    return time.process_time() - start


def while_someone_rates(arguments: list[str], ratings: int) -> float:
    texts = [f"comment {n}" for n in range(2000)]
    other = make_study(open_workspace(), texts=texts, name=f"beside {ratings}")
    person, waits = Person(open_workspace(), invites.open_link(other).path).join(), []
    over = threading.Event()

    def rate() -> float:
        while not (waits and over.wait(0.2)):
            start = time.perf_counter()
            assert person.send(answer(person.hand[0], 0)) == ["saved"]
            waits.append(time.perf_counter() - start)
        return time.thread_time()

    with ThreadPoolExecutor(1) as pool:
        rating = pool.submit(rate)
        try:
            cpu = measure(arguments)
        finally:
            over.set()
    print(f"Deleting {ratings:,} ratings: a rating waited {max(waits):.2f} s at most")
    return cpu - rating.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=50_000)
    ratings = parser.parse_args().ratings
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CCTK_HOME"] = str(Path(folder, "workspace"))
        _, small, large = (cpu_seconds(n, Path(folder)) for n in (TINY, ratings, 10 * ratings))
    growths = []
    for command in COMMANDS:
        growths.append(large[command] / small[command])
        name = " ".join(word for word in command.split() if "{" not in word)
        print(f"{name:<36}{small[command]:6.2f} s{large[command]:7.2f} s{growths[-1]:6.1f}×")
    sys.exit(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    main()
