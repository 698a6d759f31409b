"""CPU time of the first sentences, the flags, the checks and the mixed model, at two sizes.

python -m benchmarks.robustness_speed [--ratings N] [--growth N]

Each simulated person makes 200 timed ratings in the browser. One in twenty never says toxic, a
tenth of the comments are incomplete and a hundredth have too many, so that every check has work.
"""

import os

import numpy as np
import pandas as pd

from benchmarks.running import as_command, cpu_of, timed
from benchmarks.workspaces import as_rows, new_workspace, stored_study
from cctk.findings import agreement, switches
from cctk.services.background import jobs, mixed_model
from cctk.services.study import dataset
from cctk.services.study.selection import UNFILTERED, Selected
from cctk.worker.runner import execute
from tests.stats.simulated import crowd


def fill(workspace, total):
    random, size = np.random.default_rng(0), total // 10
    people = max(total // 400, 6)
    silent = dict.fromkeys(range(0, 2 * people, 20), 0.0)
    arms = crowd(random, size, people, 6, effect=0.5, effect_spread=0.7, planted=silent)
    wanted = random.choice([4, 5, 6], size, p=[0.1, 0.89, 0.01])
    rows = as_rows(arms)
    place = rows.index % 6
    rows["seconds"] = random.lognormal(2, 0.6, len(rows))
    rows["source"] = np.where(place < 5, "browser", "import")  # Or it would be surplus.
    rows = rows[place < wanted[rows["comment_pk"] - 1]]
    return stored_study(workspace, size, rows, people="browser")


def with_children():
    """CPU seconds so far, with those of the mixed model's own process."""
    return sum(os.times()[:4])


def measure(study):
    def first(blocks):
        return cpu_of(lambda: next(iter(blocks(Selected(dataset.load(study))))))

    seconds = {}
    for finding in (switches.FINDING, agreement.FINDING):
        # The summary alone is all that stood before the first sentence without the checks.
        alone, page = np.min([(first(finding.summary), first(finding.blocks)) for _ in range(3)], 0)
        seconds[f"{finding.name}: the summary alone"] = alone
        seconds[f"{finding.name}: the page's first sentence"] = page
    selected = Selected(dataset.load(study))
    for finding in (switches.FINDING, agreement.FINDING):
        list(finding.summary(selected))
    checks = {
        "flags": cpu_of(lambda: selected.flags),
        "checks of the shift": cpu_of(lambda: list(switches.FINDING.verdict(selected))),
        "checks of α": cpu_of(lambda: list(agreement.FINDING.verdict(selected))),
    }
    seconds |= checks | {"flags and all checks (target: 5)": sum(checks.values())}

    def job():
        execute(jobs.claim(study.workspace, mixed_model.queue(selected, UNFILTERED)))

    seconds["the mixed model's job (target: 60)"], _ = timed(job, clock=with_children)
    print(mixed_model.fitted(selected), flush=True)
    return seconds


def main(ratings: int = 100_000, growth: int = 10):
    times = {}
    for total in sorted({ratings, ratings * growth}):
        with new_workspace() as workspace:
            times[f"{total:,}"] = measure(fill(workspace, total))
    table = pd.DataFrame(times)
    table["growth (target: 12 at 10)"] = table.iloc[:, -1] / table.iloc[:, 0]
    print(table.round(2).to_string())


if __name__ == "__main__":
    as_command(main)
