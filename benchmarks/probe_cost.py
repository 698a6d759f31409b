"""The CPU time that a probe adds to a fold, as a share of the rest, once the caches are full.

CCTK_HOME=/tmp/probe python -m benchmarks.probe_cost cat_small.csv

`--only` keeps the models whose name has those letters.
"""

import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.running import as_command, timed
from benchmarks.workspaces import imported, new_workspace
from cctk.models.config import RunConfig
from cctk.services.runs import run_queue
from cctk.services.workspace.workspace import open_workspace
from cctk.training import folds, swaps
from tests.toy_comments import TINY_BERT

CONFIGS = [
    *map(RunConfig, ["ca-tfidf", "ca-embed", "ca-both-arms"]),
    RunConfig("ca-sep-bert", encoder=TINY_BERT, epochs=4),
]


def measure(plan, cache):
    probe, spent = swaps.probe, []

    def timed_probe(*arguments):
        seconds, found = timed(probe, *arguments, clock=time.process_time)
        spent.append(seconds)
        return found

    for _ in range(2):  # The first pass loads the model and fills the caches.
        started = time.process_time()
        with patch.object(swaps, "probe", timed_probe):
            result = folds.run_fold(folds.make_task(plan, 1, "cpu"), cache, lambda progress: None)
    rest, count = time.process_time() - started - spent[-1], result.probe["swaps"].max()
    print(f"{plan.config.model}: {count} swaps add {spent[-1] / rest:.0%} to {rest:.1f} s")


def main(data: Path, only: str = ""):
    configs = [config for config in CONFIGS if only in config.model]
    with new_workspace() as workspace:
        study = imported(workspace, data)
        plans = run_queue.plans_for(study, configs, run_queue.examples(study))
    for plan in plans:
        measure(plan, open_workspace().folder("cache"))


if __name__ == "__main__":
    as_command(main)
