"""How often the flags catch planted annotators, and honest ones, in seeded simulated crowds.

python -m benchmarks.flag_rates [--studies N]
"""

from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.running import as_command
from cctk.stats import flags
from tests.stats.arms import CCTK
from tests.stats.simulated import crowd

PEOPLE, RATINGS = 30, 100
PLANTED = {"never toxic": 0.0, "always toxic": 1.0, "a coin": 0.5, "random, 20% toxic": 0.2}


def rates(studies, each=5, spread=2.5, same_people=False, seed=0):
    """The share flagged, of each kind of planted annotator and of the honest ones."""
    random, caught, honest = np.random.default_rng(seed), Counter(), 0
    comments = PEOPLE * RATINGS // each // (2 if same_people else 1)
    planted = dict(enumerate(PLANTED.values()))
    for _ in range(studies):
        design = {"spread": spread, "same_people": same_people, "planted": planted}
        arms = crowd(random, comments, PEOPLE, each, toxic=0.2, severity=0.5, **design)
        flagged = set(flags.find(arms, CCTK)["annotator"])
        caught.update(kind for person, kind in enumerate(PLANTED) if person in flagged)
        caught["honest"] += len(flagged - set(planted))
        honest += (1 if same_people else 2) * PEOPLE - len(planted)
    return {kind: caught[kind] / studies for kind in PLANTED} | {
        "honest": caught["honest"] / honest
    }


def main(studies: int = 200):
    designs = [(5, 2.5, False), (3, 2.5, False), (5, 2.5, True), (5, 1.5, False), (3, 1.5, False)]
    names = ["ratings a comment", "comments' spread", "same people"]
    rows = [rates(studies, *design, seed=1) for design in designs]
    table = pd.DataFrame(rows, pd.MultiIndex.from_tuples(designs, names=names))
    print("Flagged (targets: planted 90% at least, honest 5% at most)")
    print(table.map("{:.1%}".format).to_string())


if __name__ == "__main__":
    as_command(main)
