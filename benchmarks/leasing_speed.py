"""The time to store 20 ratings and lease 20 comments, by the size of the study.

python -m benchmarks.leasing_speed [--comments 10000] [--growth 10]
"""

import statistics

import pandas as pd

from benchmarks.running import as_command, seconds_of
from benchmarks.workspaces import imported, new_workspace
from cctk.schemes.scheme import NO_CONTEXT
from cctk.services.annotation import invites, monitor
from tests.crowd import Person


def half_done_study(workspace, size):
    """Every other comment has its five ratings already."""
    rows = [
        (n, f"comment {n}", f"parent {n}", NO_CONTEXT, f"simulated-{rater}", code)
        for n in range(size)
        for rater, code in enumerate([0, 0, 2, 0, 3] if n % 2 else [0])
    ]
    path = workspace.home.parent / "ratings.csv"
    columns = ["comment_id", "text", "parent", "arm", "annotator", "code"]
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    return imported(workspace, path, str(size), source="simulated")


def ms(work, *arguments):
    return 1000 * seconds_of(work, *arguments)


def main(comments: int = 10_000, growth: int = 10, people: int = 20, rounds: int = 10):
    sizes, crowds = (comments, comments * growth), {}
    with new_workspace() as workspace:
        for size in sizes:
            study = half_done_study(workspace, size)
            first, again = (ms(monitor.measure, study) for _ in range(2))
            print(f"{size:,} comments: {first - again:.0f} ms once after an import")
            links = invites.personal(study, people, NO_CONTEXT)
            crowds[size] = [Person(workspace, link.path).join() for link in links]
        times = {size: [] for size in sizes}
        for _ in range(rounds):
            for pair in zip(*crowds.values(), strict=True):  # In turn, to share any noise.
                for size, person in zip(sizes, pair, strict=True):
                    times[size].append(ms(person.rate_hand))
        small, large = (statistics.median(times[size]) for size in sizes)
        print(f"median: {small:.1f} ms and {large:.1f} ms, a ratio of {large / small:.2f}")
        alone, lead = crowds[sizes[-1]][0], sizes[-1] // 20
        ahead = [ms(alone.rate_hand) for _ in range(lead // len(alone.hand))][-20:]
        print(f"one person {lead:,} comments ahead of the rest: {statistics.median(ahead):.1f} ms")


if __name__ == "__main__":
    as_command(main)
