"""How often the parent swap says that a model uses the parent, in simulated studies.

    python -m benchmarks.swap_claims [STUDIES]

Comments and parents are random vectors, and a ridge head reads both. The parents are noise, or
they decide a part of the score. The probe and its intervals are the product's own.
"""

from typing import Annotated

import numpy as np
import pandas as pd
import typer
from scipy.special import expit

from benchmarks.running import as_command
from cctk.cli.output import print_table
from cctk.models.base import AdditiveModel, ReadyModel, Runtime
from cctk.models.config import RunConfig
from cctk.stats import parent_swap
from cctk.training import swaps
from cctk.wording import side_of_zero

WIDTH, RATINGS = 16, 5


class Head(ReadyModel, AdditiveModel):
    """A text is the number of its vector, and the last vector stands for no parent."""

    def __init__(self, seed, vectors, scores, train):
        super().__init__(RunConfig("ca-embed", seed=seed), Runtime())
        self.vectors, x = vectors, np.hstack(vectors[:, train])
        truth = 4 * (scores[train] - scores[train].mean())
        penalised = x.T @ x + len(train) / 4 * np.eye(2 * WIDTH)
        self.weights = np.linalg.solve(penalised, x.T @ truth).reshape(2, WIDTH)

    def margins(self, comments):
        rows = ([int(text or -1) for text in comments[c].tolist()] for c in ("text", "parent"))
        parts = zip(self.vectors, rows, self.weights, strict=True)
        return sum(vectors[row] @ weights for vectors, row, weights in parts) - 1


def study(seed, size, folds, effect):
    """Each tested comment's gain and shifts. `effect` is the parent's, in logits."""
    random = np.random.default_rng(seed)
    vectors = np.pad(random.normal(size=(2, size, WIDTH)), ((0, 0), (0, 1), (0, 0)))
    logits = 1.5 * vectors[0, :size, 0] - 1.5
    alone, scores = (
        random.binomial(RATINGS, expit(logits + each * vectors[1, :size, 0])) / RATINGS
        for each in (0, effect)
    )
    names = np.arange(size).astype(str)
    comments, probed = pd.DataFrame({"text": names, "parent": names}), []
    for fold in range(folds):
        test, _, train = np.split(random.permutation(size), [size // 5, 2 * size // 5])
        probed.append(swaps.probe(Head(fold, vectors, scores, train), comments.iloc[test], None, 0))
    tests = pd.concat(probed).reset_index(names="comment_id")
    rows = tests["comment_id"]
    return parent_swap.by_comment(tests.assign(score=scores[rows], shift=(scores - alone)[rows]))


def rates(studies, size, folds, effect):
    """The shares of studies with each outcome."""
    outcomes = []
    for seed in range(studies):
        people, model, gains, _ = study(seed, size, folds, effect).to_numpy().T
        gain, plain = (side_of_zero(parent_swap.mean_gain(gains, k)) for k in (folds, 1))
        tracking = side_of_zero(parent_swap.tracking(model, people, folds))
        outcomes.append((gain == 1, gain == 0, plain == 0, tracking == 1, tracking == 0))
    columns = ["Claims a gain", "Gain holds 0", "Unwidened", "Claims tracking", "Tracking holds 0"]
    return pd.DataFrame(outcomes, columns=columns).mean()


def main(studies: Annotated[int, typer.Argument()] = 400):
    cases = [(1000, 5, 0.0), (200, 5, 0.0), (200, 15, 0.0), (1000, 5, 0.5)]
    table = pd.DataFrame(cases, columns=["Comments", "Folds", "Parent's effect"])
    print_table(table.join(pd.DataFrame([rates(studies, *case) for case in cases])))


if __name__ == "__main__":
    as_command(main)
