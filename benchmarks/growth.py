"""Whether any command grows faster than its study, and how long a deletion holds up a rating.

    python -m benchmarks.growth [--ratings 50000] [--growth 10]

Each command runs on simulated ratings, and then on ten times as many. The baseline is the smaller
run: a command fails if its CPU time grows twice as much as the ratings. All run in this process,
after a turn on a tiny study, since Python's start-up varies by as much as the smaller runs take.
"""

import io
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout

from benchmarks.import_speed import write_ratings
from benchmarks.running import as_command, timed
from benchmarks.workspaces import new_workspace
from cctk import cli
from cctk.services.annotation import invites
from cctk.services.workspace.workspace import open_workspace
from tests.crowd import Person, answer
from tests.factories import make_study

TINY = 200
COMMANDS = [
    "import {folder}/ratings.csv --study study",
    "agreement study --by-annotator",
    "switches study",
    "adjudicate study --arm context",
    "monitor study",
    "report study --out {folder}/out.html",
    "export study ratings --out {folder}/out.csv",
    "export study labels --out {folder}/out.csv",
    "export study archive --out {folder}/out.zip",
    "copy study copy-of-study",
    "annotator erase study context-1 --yes",
    "delete study --yes",
]


def cpu_seconds(ratings: int) -> dict[str, float]:
    seconds = {}
    with new_workspace() as workspace:
        folder = workspace.home.parent
        write_ratings(folder / "ratings.csv", ratings)
        for command in COMMANDS:
            arguments = [word.format(folder=folder) for word in command.split()]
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
    texts = [f"comment {n}" for n in range(min(ratings, 2000))]
    other = make_study(open_workspace(), texts=texts, name="beside")
    person, waits = Person(open_workspace(), invites.open_link(other).path).join(), []
    over = threading.Event()

    def rate() -> float:
        while not (waits and over.wait(0.2)):
            waited, results = timed(person.send, answer(person.hand[0], 0))
            assert results == ["saved"]
            waits.append(waited)
        return time.thread_time()

    with ThreadPoolExecutor(1) as pool:
        rating = pool.submit(rate)
        try:
            cpu = measure(arguments)
        finally:
            over.set()
    print(f"Deleting {ratings:,} ratings: a rating waited {max(waits):.2f} s at most")
    return cpu - rating.result()


def main(ratings: int = 50_000, growth: int = 10) -> bool:
    cpu_seconds(TINY)
    runs = [cpu_seconds(size) for size in sorted({ratings, growth * ratings})]
    small, large = runs[0], runs[-1]
    growths = []
    for command in COMMANDS:
        growths.append(large[command] / small[command])
        name = " ".join(word for word in command.split() if not re.search("study|{", word))
        print(f"{name:<36}{small[command]:6.2f} s{large[command]:7.2f} s{growths[-1]:6.1f}×")
    return max(growths) <= 2 * growth


if __name__ == "__main__":
    as_command(main)
