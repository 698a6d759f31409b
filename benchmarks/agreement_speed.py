"""Time and memory of the agreement statistics, on simulated ratings.

python -m benchmarks.agreement_speed
"""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import krippendorff
import numpy as np
from sqlalchemy import insert

from benchmarks.interval_coverage import CLIPPED, SCHEME, kind_shares, rate
from cctk.schemes.scheme import ARMS
from cctk.services.study import dataset, studies
from cctk.services.study.selection import Selected
from cctk.services.workspace.workspace import Workspace
from cctk.stats.annotator_reports import annotator_habits
from cctk.stats.bootstrap import RESAMPLES
from cctk.stats.coefficients import agreement
from cctk.stats.rated import RatedArm
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments
from tests.factories import empty_study

EACH = 5
BATCH = 50_000


def simulated(random, size):
    return random.choice(3, size, p=kind_shares(0.1))


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def against_the_package():
    """The loop is given counts, which is the package's quickest input."""
    random = np.random.default_rng(0)
    counts = rate(random, simulated(random, 100_000 // EACH), EACH).counts
    folded = CLIPPED.fold(counts)

    def loop():
        resamples = (
            folded[random.integers(len(folded), size=len(folded))] for _ in range(RESAMPLES)
        )
        return np.percentile([krippendorff.alpha(value_counts=r) for r in resamples], [2.5, 97.5])

    ours, found = min((timed(lambda: agreement(counts, CLIPPED)) for _ in range(3)), key=seconds)
    theirs, (low, high) = timed(loop)
    alpha = found.coefficients["alpha_interval"]
    print(f"100,000 ratings, {RESAMPLES:,} resamples")
    print(f"  package in a loop, one α:  {theirs:6.3f} s  [{low:.4f}, {high:.4f}]")
    print(f"  ours, every coefficient:   {ours:6.3f} s  [{alpha.low:.4f}, {alpha.high:.4f}]")
    print(f"  {theirs / ours:.0f} times faster (target: 20)")


def by_annotator():
    """The same number of ratings must cost the same, however many each comment has."""
    random, cpu = np.random.default_rng(0), {}
    for each in (10, 100):
        comments = 100_000 // each
        toxic = random.random((comments, each)) < random.beta(0.5, 1.5, (comments, 1))
        codes = np.where(toxic, 2, random.random((comments, each)) < 0.1)
        people = [random.choice(400, each, replace=False) for _ in range(comments)]
        rows = np.repeat(np.arange(comments), each)
        arm = RatedArm.of(rows, codes.ravel(), comments, SCHEME, np.concatenate(people))
        start = time.process_time()
        annotator_habits(arm, CLIPPED, SCHEME)
        cpu[each] = time.process_time() - start
    print("Each of 400 annotators against the rest, on 100,000 ratings")
    print(f"  {cpu[10]:.2f} s of CPU at 10 a comment, and {cpu[100]:.2f} s at 100")
    print(f"  {cpu[100] / cpu[10]:.1f} times as long (target: 2 at most)")


def seconds(timing):
    return timing[0]


def fill(home, total, source):
    workspace, random = Workspace.at(home), np.random.default_rng(0)
    workspace.migrate()
    study = empty_study(workspace, "large", SCHEME)
    kinds, shared = simulated(random, total // EACH // len(ARMS)), {"study_pk": study.pk}
    with workspace.db.write() as tx:
        texts = [{"pk": n + 1, "comment_id": f"c{n}", "text": f"{n}"} for n in range(len(kinds))]
        tx.execute(insert(comments).values(shared), texts)
        for number, arm in enumerate(ARMS):
            rated, first = rate(random, kinds, EACH), number * EACH + 1
            in_arm = shared | {"arm": arm, "source": source}
            people = [{"pk": first + n, "name": f"{arm} {n}"} for n in range(EACH)]
            tx.execute(insert(annotators).values(in_arm), people)
            cells = np.column_stack([rated.rows + 1, rated.annotators + first, rated.columns])
            for start in range(0, len(cells), BATCH):
                rows = cells[start : start + BATCH].tolist()
                rows = [{"comment_pk": c, "annotator_pk": a, "code": code} for c, a, code in rows]
                tx.execute(insert(ratings).values(in_arm), rows)
    workspace.db.close()


def whole_report(home):
    """Seconds to read, to compute and on the CPU, and the peak megabytes of this fresh process."""
    study = studies.get(Workspace.at(home), "large")
    start = time.process_time()
    reading, data = timed(lambda: dataset.load(study))
    computing, _ = timed(lambda: Selected(data).agreement.to_json())
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return reading, computing, time.process_time() - start, megabytes


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    against_the_package()
    by_annotator()
    print("The whole report from SQLite (targets: 1 s; 10 s and 1,000 MB)")
    for total in (100_000, 1_000_000):
        for source in ("import", "browser"):  # Browser ratings are each checked for surplus.
            with tempfile.TemporaryDirectory() as home:
                in_new_process(fill, Path(home), total, source)
                reading, computing, cpu, megabytes = in_new_process(whole_report, Path(home))
            print(
                f"  {total:9,} {source:7} ratings: {reading + computing:5.2f} s "
                f"({reading:.2f} s reading), {cpu:.2f} s of CPU, {megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
