"""The mixed model against lme4's `glmer`, on simulated crossed data.

python -m benchmarks.mixed_model [--comments N]

It needs R and lme4. With `--no-lme4` it prints only our own fits.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks.running import as_command
from cctk.stats import mixed
from tests.stats.arms import CCTK
from tests.stats.simulated import crowd

DESIGNS = {
    "two groups of 40": {"people": 40, "effect": 0.8},
    "two groups of 10, no effect": {"people": 10},
    "40 in both arms": {"people": 40, "effect": 0.8, "same_people": True},
    "3 ratings, 5% toxic": {"people": 30, "effect": 0.8, "each": 3, "toxic": 0.05},
}
GLMER = """
fit <- lme4::glmer(
    toxic ~ context + (1 | comment) + (1 | comment:context) + (1 | annotator),
    read.csv("ratings.csv"), binomial
)
variances <- unlist(lme4::VarCorr(fit))[c("comment", "comment:context", "annotator")]
cat(coef(summary(fit))["context", 1:2], variances)
"""


def by_lme4(ratings):
    table = pd.DataFrame(ratings, columns=["toxic", "context", "comment", "annotator"])
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "ratings.csv"))
        Path(folder, "fit.R").write_text(GLMER)
        printed = subprocess.check_output(["Rscript", "fit.R"], cwd=folder)
    return [float(number) for number in printed.split()]


def by_us(ratings):
    model = mixed.fit(ratings)
    ratio, variances = model.log_odds_ratio, [each.value for each in model.variances.values()]
    return [ratio.value, (ratio.high - ratio.value) / ndtri(0.975), *variances]


def main(comments: int = 500, lme4: bool = True):
    rows = {}
    for seed, (name, design) in enumerate(DESIGNS.items()):
        arms = crowd(np.random.default_rng(seed), comments, effect_spread=0.7, **design)
        ratings = mixed.table(arms, CCTK)
        rows[name, "ours"] = by_us(ratings)
        if lme4:
            rows[name, "lme4"] = by_lme4(ratings)
    columns = ["log odds ratio", "standard error", "comment", "comment in arm", "annotator"]
    print(pd.DataFrame(rows, columns).T.round(3).to_string())
    if not lme4:
        return None
    apart = max(abs(rows[name, "ours"][0] - rows[name, "lme4"][0]) for name in DESIGNS)
    print(f"The log odds ratios differ by {apart:.3f} at most (target: 0.03)")
    return apart <= 0.03


if __name__ == "__main__":
    as_command(main)
