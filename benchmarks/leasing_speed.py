"""The time to store 20 ratings and lease 20 comments, by the size of the study.

python -m benchmarks.leasing_speed
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import pandas as pd

from cctk.schemes.scheme import NO_CONTEXT
from cctk.services.annotation import invites, monitor
from cctk.services.study import studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import open_workspace
from tests.crowd import Person

SIZES = (10_000, 100_000)
PEOPLE, ROUNDS = 20, 10


def half_done_study(workspace, folder, size):
    """Every other comment has its five ratings already."""
    rows = [
        (n, f"comment {n}", f"parent {n}", NO_CONTEXT, f"simulated-{rater}", code)
        for n in range(size)
        for rater, code in enumerate([0, 0, 2, 0, 3] if n % 2 else [0])
    ]
    path = Path(folder, f"{size}.csv")
    columns = ["comment_id", "text", "parent", "arm", "annotator", "code"]
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    import_files(workspace, str(size), [path], ImportOptions(source="simulated"))
    return studies.get(workspace, str(size))


def timed(work):
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CCTK_HOME"] = folder
        workspace, crowds = open_workspace(), {}
        for size in SIZES:
            study = half_done_study(workspace, folder, size)
            first, again = (timed(lambda s=study: monitor.measure(s)) for _ in range(2))
            print(f"{size:,} comments: {first - again:.0f} ms once after an import")
            links = invites.personal(study, PEOPLE, NO_CONTEXT)
            crowds[size] = [Person(workspace, link.path).join() for link in links]
        times = {size: [] for size in SIZES}
        for _ in range(ROUNDS):
            for people in zip(*crowds.values(), strict=True):  # In turn, to share any noise.
                for size, person in zip(SIZES, people, strict=True):
                    times[size].append(timed(person.rate_hand))
        small, large = (statistics.median(times[size]) for size in SIZES)
        print(f"median: {small:.1f} ms and {large:.1f} ms, a ratio of {large / small:.2f}")
        alone = crowds[SIZES[-1]][0]
        ahead = [timed(alone.rate_hand) for _ in range(250)][-20:]
        print(f"one person 5,000 comments ahead of the rest: {statistics.median(ahead):.1f} ms")


if __name__ == "__main__":
    main()
