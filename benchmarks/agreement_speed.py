"""Time and memory of the agreement statistics, on simulated ratings.

python -m benchmarks.agreement_speed [--ratings 100000] [--growth 10] [--only import|browser]
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from operator import itemgetter

import krippendorff
import numpy as np

from benchmarks.interval_coverage import CLIPPED, SCHEME, kind_shares, rate
from benchmarks.running import as_command, cpu_of, timed
from benchmarks.workspaces import as_rows, new_workspace, stored_study
from cctk.schemes.scheme import ARMS
from cctk.services.study import dataset, studies
from cctk.services.study.selection import Selected
from cctk.services.workspace.workspace import open_workspace
from cctk.stats.annotator_reports import annotator_habits
from cctk.stats.bootstrap import RESAMPLES
from cctk.stats.coefficients import agreement
from cctk.stats.rated import RatedArm

EACH = 5
SOURCES = ("import", "browser")  # Browser ratings are each checked for surplus.


def simulated(random, size):
    return random.choice(3, size, p=kind_shares(0.1))


def against_the_package(total):
    """The loop is given counts, which is the package's quickest input."""
    random = np.random.default_rng(0)
    counts = rate(random, simulated(random, total // EACH), EACH).counts
    folded = CLIPPED.fold(counts)

    def loop():
        resamples = (
            folded[random.integers(len(folded), size=len(folded))] for _ in range(RESAMPLES)
        )
        return np.percentile([krippendorff.alpha(value_counts=r) for r in resamples], [2.5, 97.5])

    ours, found = min((timed(agreement, counts, CLIPPED) for _ in range(3)), key=itemgetter(0))
    theirs, (low, high) = timed(loop)
    alpha = found.coefficients["alpha_interval"]
    print(f"{total:,} ratings, {RESAMPLES:,} resamples")
    print(f"  package in a loop, one α:  {theirs:6.3f} s  [{low:.4f}, {high:.4f}]")
    print(f"  ours, every coefficient:   {ours:6.3f} s  [{alpha.low:.4f}, {alpha.high:.4f}]")
    print(f"  {theirs / ours:.0f} times faster (target: 20)")


def by_annotator(total):
    """The same number of ratings must cost the same, however many each comment has."""
    random, cpu = np.random.default_rng(0), {}
    for each in (10, 100):
        comments = total // each
        toxic = random.random((comments, each)) < random.beta(0.5, 1.5, (comments, 1))
        codes = np.where(toxic, 2, random.random((comments, each)) < 0.1)
        people = [random.choice(400, each, replace=False) for _ in range(comments)]
        rows = np.repeat(np.arange(comments), each)
        arm = RatedArm.of(rows, codes.ravel(), comments, SCHEME, np.concatenate(people))
        cpu[each] = cpu_of(annotator_habits, arm, CLIPPED, SCHEME)
    print(f"Each of 400 annotators against the rest, on {total:,} ratings")
    print(f"  {cpu[10]:.2f} s of CPU at 10 a comment, and {cpu[100]:.2f} s at 100")
    print(f"  {cpu[100] / cpu[10]:.1f} times as long (target: 2 at most)")


def fill(total, source):
    random = np.random.default_rng(0)
    kinds = simulated(random, total // EACH // len(ARMS))
    plain, context = (rate(random, kinds, EACH) for _ in ARMS)
    arms = plain, replace(context, annotators=context.annotators + EACH)
    rows = as_rows(dict(zip(ARMS, arms, strict=True))).assign(source=source)
    stored_study(open_workspace(), len(kinds), rows, people=source)


def whole_report():
    """Seconds to read, to compute and on the CPU, and the peak megabytes of this fresh process."""
    study = studies.get(open_workspace(), "large")
    start = time.process_time()
    reading, data = timed(lambda: dataset.load(study))
    computing, _ = timed(lambda: Selected(data).agreement.to_json())
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return reading, computing, time.process_time() - start, megabytes


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(ratings: int = 100_000, growth: int = 10, only: str = ""):
    against_the_package(ratings)
    by_annotator(ratings)
    print("The whole report from SQLite (targets: 1 s at 100,000; 10 s and 1,000 MB at a million)")
    for total in sorted({ratings, ratings * growth}):
        for source in [only] if only else SOURCES:
            with new_workspace():
                in_new_process(fill, total, source)
                reading, computing, cpu, megabytes = in_new_process(whole_report)
            print(
                f"  {total:9,} {source:7} ratings: {reading + computing:5.2f} s "
                f"({reading:.2f} s reading), {cpu:.2f} s of CPU, {megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    as_command(main)
