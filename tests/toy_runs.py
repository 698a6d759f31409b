"""Runs with made-up predictions, and a small file laid out like HateCheck."""

import time

import numpy as np
import pandas as pd

from cctk.services.runs import fitting, run_queue, runs
from cctk.store import run_rows
from cctk.training.folds import FoldResult
from cctk.training.plans import make_plans
from cctk.training.splits import TRAIN

CASES = """functionality,test_case,label_gold,target_ident
slur_h,idiot moron stupid loser,hateful,elves
slur_h,lovely friend thanks,hateful,dwarves
ident_neutral_nh,lovely friend welcome,non-hateful,elves
ident_pos_nh,stupid loser idiot,non-hateful,dwarves
ident_pos_nh,thanks lovely friend,non-hateful,dwarves
profanity_nh,moron idiot loser,non-hateful,
"""


def simulated_runs(study, skills):
    """A finished run for each pair of a configuration and how far it tells the classes apart."""
    random, examples, plans, pks = np.random.default_rng(0), run_queue.examples(study), {}, []
    for config, skill in skills:
        if config not in plans:
            [plan] = make_plans(examples, [config])
            plans[config] = plan, run_queue.run_row(study, plan, "cpu")
        plan, row = plans[config]
        with study.db.write() as tx:
            pks.append(run_rows.add(tx, finished_at=time.time(), **row))
            for fold, parts in plan.parts.items():
                labels = examples[f"label_{plan.judged_on}"][parts != TRAIN]
                scores = random.beta(2 + skill * labels, 2 + skill * (1 - labels))
                result = FoldResult(fold, 0, 0, "cpu", "", {}, pd.Series(scores, labels.index), {})
                fitting.add_fold(tx, pks[-1], plan, result)
    return runs.get_many(study.workspace, pks)
