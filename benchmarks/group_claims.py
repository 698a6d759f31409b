"""How often the Switches page claims that the shift differs between groups, in simulated studies.

Run it as `python -m benchmarks.group_claims`. The baseline is Welch's ANOVA of the comments'
shifts, uncorrected, which takes the groups for independent. `--only` keeps the studies whose
name has those words.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import f_oneway

import cctk
from benchmarks.running import as_command
from cctk.findings.groups import Family
from cctk.schemes.scheme import ARMS
from cctk.services.study.groupings import ratings_of
from cctk.stats.group_differences import group_test
from cctk.stats.rated import RatedArm
from cctk.stats.shift import shifts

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
    whole_page: bool = False
    """All six groupings are tested, and not only the one that these shares describe."""


DESIGNS = {
    "The whole page": Design(whole_page=True),
    "The whole page, 1 log odds planted in half the comments": Design(whole_page=True, planted=1),
    "Two groups of comments, five people an arm": Design(people=5),
    "Six groups, the smallest of 24 comments": Design(shares=(0.04, 0.06, 0.1, 0.2, 0.3, 0.3)),
    "People differ in severity by group": Design(1000, 10, tastes=0.5),
    "The same people in both arms": Design(same_people=True, tastes=0.5),
    "Two groups of people": Design(of_people=True),
    "Groups of 4, 6 and 10 people an arm": Design(shares=(0.2, 0.3, 0.5), of_people=True),
    "1 log odds planted in half of 60 people an arm": Design(people=60, of_people=True, planted=1),
}


def simulated(design: Design, number: int, seed: int) -> Iterator[tuple[list[str], bool]]:
    """For each study: the groupings that the page claims, and whether the baseline claims any.

    The studies share their comments and people, so the page sorts them into groups only once.
    """
    random, n, k = np.random.default_rng(seed), design.comments, design.people
    edges = np.cumsum(design.shares)
    of_comment, of_person = (np.searchsorted(edges, (np.arange(m) + 0.5) / m) for m in (n, k))
    rows = np.repeat(np.arange(n), RATINGS)

    def ratings() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each arm's annotators and codes."""
        usual = _START + random.normal(0, 2, n)
        severity = random.normal(0, 0.5, (2 * k, 1))
        severity = severity + random.normal(0, design.tastes, (2 * k, len(edges)))
        for arm in (0, 1):
            who = random.random((n, k)).argsort(axis=1)[:, :RATINGS].ravel()
            is_first = (of_person[who] if design.of_people else of_comment[rows]) == 0
            who += 0 if design.same_people else arm * k
            odds = (usual + random.normal(0, 0.5, n))[rows] + severity[who, of_comment[rows]]
            yield (
                who,
                2 * (random.random(len(rows)) < expit(odds + arm * design.planted * is_first)),
            )

    comments = {
        "comment_id": range(n),
        "text": ["x" * length for length in random.integers(1, 300, n)],
        "parent": ["y" * length for length in random.integers(1, 300, n)],
        "label_parent": (random.random(n) < 0.2).astype(int),
        "topic": [f"topic {group}" for group in of_comment],
        "forum": random.choice(["north", "east", "south", "west"], n),
    }
    table = pd.concat(
        pd.DataFrame(comments).iloc[rows].assign(arm=arm, annotator=who, code=codes)
        for arm, (who, codes) in zip(ARMS, ratings(), strict=True)
    )
    table["person:band"] = of_person[table["annotator"] % k]
    selected = cctk.switches(table, same_people=design.same_people)._asked.selected
    data, scheme = selected.data, selected.data.study.scheme
    pks = data.annotators["name"].astype(int).sort_values().index.to_numpy()
    by = [] if design.whole_page else ["person:band" if design.of_people else "column:topic"]
    family = Family.of(selected, by, people=True)

    for _ in range(number):
        for arm, (who, codes) in zip(ARMS, ratings(), strict=True):
            selected.arms[arm] = RatedArm.of(rows, codes, n, scheme, pks[who])
        tested, plain = [], []
        for each in family.groupings:
            groups = [ratings_of(selected, each.key, group) for group in each.groups]
            test = group_test(groups, scheme, of_people=each.key.startswith("person:"))
            tested.append(replace(each, test=test))
            samples = [own[~np.isnan(own)] for own in (shifts(arms, scheme) for arms in groups)]
            plain.append(f_oneway(*samples, equal_var=False).pvalue)
        yield [each.key for each in replace(family, groupings=tested).claimed], min(plain) < 0.05


def main(studies: int = 400, seed: int = 1, only: str = "") -> None:
    print("| Study | Claimed | Baseline |\n| --- | --- | --- |")
    for name, design in DESIGNS.items():
        if only in name:
            found = simulated(design, studies, seed)
            claims = [(bool(claimed), plain) for claimed, plain in found]
            ours, baseline = np.mean(claims, axis=0)
            print(f"| {name} | {ours:.1%} | {baseline:.1%} |", flush=True)


if __name__ == "__main__":
    as_command(main)
