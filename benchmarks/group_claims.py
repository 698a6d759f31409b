"""How often the test between groups claims a difference, in simulated studies with and without one.

Run it as `python -m benchmarks.group_claims`. The baseline is Welch's ANOVA of the comments' shifts,
which takes the groups for independent.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import f_oneway

from cctk.schemes.scheme import ARMS, Arm, load_scheme
from cctk.stats.group_differences import Arms, group_test
from cctk.stats.rated import RatedArm
from cctk.stats.shift import shifts

SCHEME = load_scheme()
RATINGS = 5
_START = -2.25  # With the spreads below, a fifth of the ratings are toxic.


@dataclass(frozen=True)
class Design:
    """Spreads and effects are in log odds. Severity has a spread of 0.5, and comments one of 2."""

    comments: int = 600
    people: int = 20
    """In each arm."""
    shares: tuple[float, ...] = (0.5, 0.5)
    of_people: bool = False
    same_people: bool = False
    planted: float = 0.0
    """The effect of context in the first group. It has none on average in the others."""
    tastes: float = 0.0
    """The spread of each person's own severity in each group of comments."""
    rough: float = 0.0
    """How much more toxic the first group's comments are, in both arms."""


DESIGNS = {
    "Two groups of comments": Design(),
    "Five people an arm": Design(people=5),
    "Six groups, the smallest of 24 comments": Design(shares=(0.04, 0.06, 0.1, 0.2, 0.3, 0.3)),
    "People differ in severity by group": Design(2000, 10, tastes=0.5),
    "The same, in four groups": Design(2000, 10, (0.25,) * 4, tastes=0.5),
    "One group far more toxic, five people an arm": Design(2000, 5, (0.2, 0.8), rough=2),
    "The same people in both arms": Design(same_people=True, tastes=0.5),
    "Two groups of people": Design(of_people=True),
    "Groups of 4, 6 and 10 people an arm": Design(shares=(0.2, 0.3, 0.5), of_people=True),
    "Two groups of 3 people an arm": Design(people=6, of_people=True),
    "Groups of people who rate in both arms": Design(of_people=True, same_people=True),
    "Planted: 1 log odds in half the comments": Design(planted=1),
    "Planted: 1 log odds in half of 60 people an arm": Design(people=60, of_people=True, planted=1),
}


def simulate(random: np.random.Generator, design: Design) -> tuple[Arms, list[Arms]]:
    """A study, and its groups."""
    n, k, edges = design.comments, design.people, np.cumsum(design.shares)
    of_comment, of_person = (np.searchsorted(edges, (np.arange(m) + 0.5) / m) for m in (n, k))
    rows = np.repeat(np.arange(n), RATINGS)
    usual = _START + random.normal(0, 2, n) + design.rough * (of_comment == 0)
    severity = random.normal(0, 0.5, (2 * k, 1))
    severity = severity + random.normal(0, design.tastes, (2 * k, len(edges)))
    arms: dict[Arm, RatedArm] = {}
    for turn, arm in enumerate(ARMS):
        who = random.random((n, k)).argsort(axis=1)[:, :RATINGS].ravel()
        is_first = (of_person[who] if design.of_people else of_comment[rows]) == 0
        who += 0 if design.same_people else turn * k
        odds = (usual + random.normal(0, 0.5, n))[rows] + severity[who, of_comment[rows]]
        is_toxic = random.random(len(rows)) < expit(odds + turn * design.planted * is_first)
        arms[arm] = RatedArm.of(rows, 2 * is_toxic, n, SCHEME, who)

    def own(rated: RatedArm, group: int) -> RatedArm:
        if design.of_people:
            return rated.by(np.flatnonzero(np.tile(of_person, 2) == group), SCHEME)
        return rated.only(of_comment == group)

    return arms, [{arm: own(arms[arm], group) for arm in ARMS} for group in range(len(edges))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Study | Claimed | Baseline |\n| --- | --- | --- |")
    for name, design in DESIGNS.items():
        random, claims = np.random.default_rng(options.seed), []
        for _ in range(options.studies):
            _, groups = simulate(random, design)
            p = group_test(groups, SCHEME, of_people=design.of_people).p
            samples = [own[~np.isnan(own)] for own in (shifts(arms, SCHEME) for arms in groups)]
            plain = f_oneway(*samples, equal_var=False).pvalue
            claims.append((p is not None and p < 0.05, plain < 0.05))
        ours, baseline = np.mean(claims, axis=0)
        print(f"| {name} | {ours:.1%} | {baseline:.1%} |", flush=True)


if __name__ == "__main__":
    main()
