"""Annotators whose work is worth a look, and what was seen of each.

A flag is about a person. For someone who rated in both arms, each rating is compared within its
own arm and the evidence is added up: to flag them for one arm's answers would be to choose people
by their shift.
"""

from collections.abc import Iterator, Mapping
from typing import Final

import numpy as np
import pandas as pd

from cctk.schemes.scheme import Arm, Scheme
from cctk.stats import dawid_skene
from cctk.stats.rated import RatedArm

FLAG_NAMES: Final = {
    "never_toxic": "Never toxic",
    "always_toxic": "Always toxic",
    "uninformative": "Uninformative",
    "too_fast": "Too fast",
    "failed_gold": "Failed gold",
}

UNLIKELY_MISSES: Final = 7
"""To give none of an answer where the others gave 7 has a chance of about 1 in 1,000."""
ENOUGH_SHARED: Final = 30
"""The fewest comments, rated by someone else too, on which a person's judgement is tested."""
STRETCH: Final = 20
"""The fewest ratings of which a median time is taken."""
FEWEST_SECONDS: Final = 1.0
SHARE_OF_USUAL_TIME: Final = 0.25
GOLD_PASS: Final = 0.7
FEWEST_WRONG: Final = 3

_AS_A_GUESSER = 2.5  # In standard deviations, which 99 guessers in 100 stay under.
_WORSE_THAN_A_JUDGE = 1.85  # Likewise: 3 honest people in 100 fall this far short by chance.
_ROUNDING = 1e-9

Flag = tuple[int, str, str]


def find(
    arms: Mapping[Arm, RatedArm],
    scheme: Scheme,
    timings: pd.DataFrame | None = None,
    gold: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row for each flag: the `annotator`'s number, the `flag`, and what was `seen`, in words.

    `timings` has `annotator, arm, seconds` for each timed rating, in order of arrival, and `gold`
    has `annotator, right` for each answer to a gold check.
    """
    found: list[Flag] = []
    if any((rated.annotators >= 0).any() for rated in arms.values()):
        evidence = pd.concat([_evidence(rated, scheme) for rated in arms.values()])
        people = evidence[evidence.index >= 0].groupby(level=0).sum()
        found += [*_of_one_answer(people), *_uninformative(people)]
    if timings is not None and len(timings):
        found += _too_fast(timings)
    if gold is not None and len(gold):
        found += _failed_gold(gold)
    return pd.DataFrame(found, columns=["annotator", "flag", "seen"]).astype({"annotator": int})


def paces(timings: pd.DataFrame, most: int = 25) -> pd.DataFrame:
    """Each `annotator`'s median `seconds` on up to `most` equal stretches of their ratings.

    `until` is the number of timed ratings that they had made when the stretch ended.
    """
    people = timings.groupby("annotator")["seconds"]
    order, sizes = people.cumcount(), people.transform("size")
    stretch = (order * (sizes // STRETCH).clip(1, most) // sizes).rename("stretch")
    stretches = timings.assign(until=order + 1).groupby(["annotator", stretch])
    return stretches.agg({"until": "max", "seconds": "median"}).droplevel("stretch").reset_index()


def _evidence(arm: RatedArm, scheme: Scheme) -> pd.DataFrame:
    """Sums for each person, which can be added across arms."""
    found = dawid_skene.fit(arm, scheme)
    toxic = np.bincount(arm.rows, found.said, len(arm.counts))[arm.rows]
    others_share = (toxic - found.said) / np.maximum(arm.sizes[arm.rows] - 1, 1)
    sums = {
        "ratings": np.bincount(found.person, minlength=len(found.people)),
        "toxic": np.bincount(found.person, found.said, len(found.people)),
        "others_toxic": found.total(others_share),
        "others_not": found.total(1 - others_share),
    }
    table = pd.DataFrame(sums, found.people)
    return table if found.why_undefined else table.join(dawid_skene.tracking(found))


def _of_one_answer(people: pd.DataFrame) -> Iterator[Flag]:
    not_toxic = people["ratings"] - people["toxic"]
    for flag, given, missed, how_many, would in (
        ("never_toxic", people["toxic"], people["others_toxic"], "None", "would"),
        ("always_toxic", not_toxic, people["others_not"], "Every one", "would not"),
    ):
        for person in people.index[(given == 0) & (missed >= UNLIKELY_MISSES - _ROUNDING)]:
            seen = (
                f"{how_many} of their {people.at[person, 'ratings']:,} ratings is toxic. Going by "
                f"others on the same comments, about {missed[person]:,.0f} {would} be."
            )
            yield person, flag, seen


def _uninformative(people: pd.DataFrame) -> Iterator[Flag]:
    """Those who follow the others no more than a guesser may, and clearly less than is usual."""
    if "observed" not in people:
        return
    as_a_guesser = people["observed"] < _AS_A_GUESSER * np.sqrt(people["if_guessing"])
    shortfall = people["expected"] - people["observed"]
    worse = shortfall > _WORSE_THAN_A_JUDGE * np.sqrt(people["if_judging"])
    has_both = (people["toxic"] > 0) & (people["toxic"] < people["ratings"])
    flagged = people[as_a_guesser & worse & has_both & (people["shared"] >= ENOUGH_SHARED)]
    for own in flagged.itertuples():
        seen = (
            f"They said toxic on {own.hits:,.0f} of the {own.likely:,.0f} comments that others "
            f"found toxic, and on {own.alarms:,.0f} of the other {own.shared - own.likely:,.0f}."
        )
        yield own.Index, "uninformative", seen


def _too_fast(timings: pd.DataFrame) -> Iterator[Flag]:
    """Over all their ratings or their latest. Reading a parent takes time, so arms are apart."""
    usual = timings.groupby(["arm", "annotator"])["seconds"].median().groupby("arm").median()
    timed = timings.assign(usual=timings["arm"].map(usual))
    limit = (SHARE_OF_USUAL_TIME * timed["usual"]).clip(lower=FEWEST_SECONDS)
    timed = timed.assign(of_limit=timed["seconds"] / limit).drop(columns="arm")
    told: set[int] = set()
    for which, part in (("", timed), ("latest ", timed.groupby("annotator").tail(STRETCH))):
        people = part.groupby("annotator")
        medians = people.median().assign(n=people.size())
        for own in medians[(medians["of_limit"] < 1) & (medians["n"] >= STRETCH)].itertuples():
            if own.Index not in told:
                told.add(own.Index)
                seen = (
                    f"Their {which}{own.n:,} ratings took a median of {own.seconds:.1f} s each. "
                    f"The typical annotator takes {own.usual:.1f} s."
                )
                yield own.Index, "too_fast", seen


def _failed_gold(gold: pd.DataFrame) -> Iterator[Flag]:
    for person, right, n in gold.groupby("annotator")["right"].agg(["sum", "size"]).itertuples():
        if n - right >= FEWEST_WRONG and right / n < GOLD_PASS:
            yield person, "failed_gold", f"They got {right:,} of {n:,} gold checks right."
