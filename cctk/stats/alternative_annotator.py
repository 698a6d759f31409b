"""Whether a model could stand in for the people: the alternative annotator test.

Calderon, Reichart and Dror, "The Alternative Annotator Test for LLM-as-a-Judge", ACL 2025. Each
person is left out in turn, and they and the model compete at matching the remaining people.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cctk.schemes.scheme import Scheme
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.paired import mean_of
from cctk.stats.rated import RatedArm

EPSILON = 0.1
"""The handicap that the model is given for being cheaper. This one is for a crowd."""
LEAST_COMMENTS = 30
LEAST_PEOPLE = 3
"""The paper's advice. With fewer the test is still made."""


@dataclass(frozen=True)
class AlternativeTest:
    beaten: int
    """How many people the model clearly does as well as, given its handicap."""
    advantage: Estimate
    """The chance that it is as close to the others as a person is. Its n counts people."""

    @property
    def people(self) -> int:
        return self.advantage.n

    @property
    def winning_rate(self) -> float | None:
        return self.beaten / self.people if self.people else None

    @property
    def passes(self) -> bool | None:
        return 2 * self.beaten >= self.people if self.people else None


def alternative_test(
    people: RatedArm, codes: Floats, scheme: Scheme, epsilon: float = EPSILON
) -> AlternativeTest:
    """`codes` holds the model's raw code for each comment, or NaN."""
    from scipy.stats import false_discovery_control  # It takes a second to import.

    usable = (people.annotators >= 0) & ((people.sizes >= 2) & ~np.isnan(codes))[people.rows]
    rows, raw = people.rows[usable], np.array(scheme.raw_codes)
    others = people.counts[rows] - np.eye(len(raw), dtype=np.int64)[people.columns[usable]]
    # Both are measured against the same people, so sums of squares rank as their root means do.
    model, person = (
        (others * (given[:, None] - raw) ** 2).sum(axis=1)
        for given in (codes[rows], raw[people.columns[usable]])
    )
    wins = pd.DataFrame({"model": model <= person, "lead": np.sign(model - person)})
    each = wins.groupby(people.annotators[usable]).agg(
        n=("lead", "size"), lead=("lead", "mean"), error=("lead", "sem"), model=("model", "mean")
    )
    each = each[each["n"] >= LEAST_COMMENTS]
    if each.empty:
        reason = f"nobody shares {LEAST_COMMENTS} comments with the model and another person"
        if len(people.rows) and (people.annotators < 0).all():
            reason = "the ratings do not say who gave them"
        return AlternativeTest(0, Estimate.undefined(reason))
    p = stdtr(each["n"] - 1, (each["lead"] - epsilon) / each["error"]).fillna(1)
    beaten = int((false_discovery_control(p, method="by") <= 0.05).sum())
    return AlternativeTest(beaten, mean_of(each["model"].to_numpy(), "person", (0, 1)))
