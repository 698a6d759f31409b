"""CPU time of the first sentences, the flags, the checks and the mixed model, at two sizes.

python -m benchmarks.robustness_speed [--ratings N] [--growth N]

Each simulated person makes 200 timed ratings in the browser. One in twenty never says toxic, a
tenth of the comments are incomplete and a hundredth have too many, so that every check has work.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import insert

from cctk.findings import agreement, switches
from cctk.services.background import jobs, mixed_model
from cctk.services.study import dataset
from cctk.services.study.selection import UNFILTERED, Selected
from cctk.services.workspace.workspace import Workspace
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments
from cctk.worker.runner import execute
from tests.factories import empty_study
from tests.stats.arms import CCTK
from tests.stats.simulated import crowd


def fill(workspace, total):
    study, random, size = (
        empty_study(workspace, "large", CCTK),
        np.random.default_rng(0),
        total // 10,
    )
    people = max(total // 400, 6)
    silent = dict.fromkeys(range(0, 2 * people, 20), 0.0)
    arms = crowd(random, size, people, 6, effect=0.5, effect_spread=0.7, planted=silent)
    wanted = random.choice([4, 5, 6], size, p=[0.1, 0.89, 0.01])
    with workspace.db.write() as tx:
        texts = [{"pk": n + 1, "comment_id": f"c{n}", "text": f"{n}"} for n in range(size)]
        tx.execute(insert(comments).values(study_pk=study.pk), texts)
        for arm, rated in arms.items():
            shared = {"study_pk": study.pk, "arm": arm}
            names = [{"pk": n + 1, "name": f"{n}"} for n in np.unique(rated.annotators).tolist()]
            tx.execute(insert(annotators).values(**shared, source="browser"), names)
            place = np.arange(len(rated.rows)) % 6
            columns = {
                "comment_pk": rated.rows + 1,
                "annotator_pk": rated.annotators + 1,
                "code": rated.columns,
                "seconds": random.lognormal(2, 0.6, len(place)),
                "source": np.where(place < 5, "browser", "import"),  # Or it would be surplus.
            }
            rows = pd.DataFrame(columns)[place < wanted[rated.rows]].to_dict("records")
            tx.execute(insert(ratings).values(shared), rows)
    return study


def cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(study):
    def first(blocks):
        return cpu(lambda: next(iter(blocks(Selected(dataset.load(study))))))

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
        "flags": cpu(lambda: selected.flags),
        "checks of the shift": cpu(lambda: list(switches.FINDING.verdict(selected))),
        "checks of α": cpu(lambda: list(agreement.FINDING.verdict(selected))),
    }
    seconds |= checks | {"flags and all checks (target: 5)": sum(checks.values())}

    def job():
        execute(jobs.claim(study.workspace, mixed_model.queue(selected, UNFILTERED)))

    seconds["the mixed model's job (target: 60)"] = cpu(job)
    print(mixed_model.fitted(selected), flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=100_000)
    parser.add_argument("--growth", type=int, default=10)
    given, times = parser.parse_args(), {}
    import gpboost  # noqa: F401  Its import would flatter the growth.

    for total in dict.fromkeys([given.ratings, given.ratings * given.growth]):
        with tempfile.TemporaryDirectory() as home:
            workspace = Workspace.at(Path(home))
            workspace.migrate()
            times[f"{total:,}"] = measure(fill(workspace, total))
            workspace.db.close()
    table = pd.DataFrame(times)
    table["growth (target: 12 at 10)"] = table.iloc[:, -1] / table.iloc[:, 0]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
