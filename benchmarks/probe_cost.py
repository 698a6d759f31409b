"""The CPU time that a probe adds to a fold, as a share of the rest, once the caches are full.

CCTK_HOME=/tmp/probe python -m benchmarks.probe_cost cat_small.csv
"""

import sys
import time
import uuid
from pathlib import Path
from unittest.mock import patch

from cctk.models.config import RunConfig
from cctk.services.runs import run_queue
from cctk.services.study import studies
from cctk.services.transfer import imports
from cctk.services.workspace.workspace import open_workspace
from cctk.training import folds, swaps
from tests.toy_comments import TINY_BERT

CONFIGS = [
    *map(RunConfig, ["ca-tfidf", "ca-embed", "ca-both-arms"]),
    RunConfig("ca-sep-bert", encoder=TINY_BERT, epochs=4),
]


def measure(plan, cache):
    probe, spent = swaps.probe, []

    def timed(*arguments):
        started = time.process_time()
        found = probe(*arguments)
        spent.append(time.process_time() - started)
        return found

    for _ in range(2):  # The first pass loads the model and fills the caches.
        started = time.process_time()
        with patch.object(swaps, "probe", timed):
            result = folds.run_fold(folds.make_task(plan, 1, "cpu"), cache, lambda progress: None)
    rest, count = time.process_time() - started - spent[-1], result.probe["swaps"].max()
    print(f"{plan.config.model}: {count} swaps add {spent[-1] / rest:.0%} to {rest:.1f} s")


if __name__ == "__main__":
    workspace, name = open_workspace(), uuid.uuid4().hex
    imports.import_files(workspace, name, [Path(sys.argv[1])], imports.ImportOptions())
    study = studies.get(workspace, name)
    plans = run_queue.plans_for(study, CONFIGS, run_queue.examples(study))
    studies.delete(study)
    for each in plans:
        measure(each, workspace.folder("cache"))
