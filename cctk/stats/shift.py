"""The mean shift in score, context minus no context, with an interval that allows for people.

Where the arms are rated by different people, one harsh annotator looks like an effect of context.
Where they are rated by the same people, context moves some more than others. Resampling comments
sees neither. A jackknife that leaves out a whole person, from both arms at once, sees both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm, Scheme
from cctk.stats import labels
from cctk.stats.between import NOT_IN_BOTH
from cctk.stats.bootstrap import ratio
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers, RatedArm

_NO_VARIANCE = 1e-20  # What rounding leaves of a variance of zero.


@dataclass(frozen=True)
class Shift:
    mean: Estimate
    ignores_annotators: tuple[Arm, ...]
    """The arms with ratings by unknown people, whose differences the interval leaves out."""
    people_in_both: int = 0
    """How many annotators rated in both arms."""
    has_repeats: bool = False
    """Whether one of them rated the same comment in both."""


def shifts(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> Floats:
    """Each comment's shift. NaN unless it is rated in both arms."""
    plain, context = arms[NO_CONTEXT].counts, arms[CONTEXT].counts
    return labels.scores(context, scheme) - labels.scores(plain, scheme)


def mean_shift(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> Shift:
    by_comment = shifts(arms, scheme)
    both = ~np.isnan(by_comment)
    arms = {arm: rated.only(both) for arm, rated in arms.items()}
    unknown = tuple(arm for arm, rated in arms.items() if (rated.annotators < 0).any())
    people = without_each(arms, by_comment, scheme)
    in_both = int((people[NO_CONTEXT] & people[CONTEXT]).sum())
    pairs = [(arm.annotators * len(both) + arm.rows)[arm.annotators >= 0] for arm in arms.values()]
    has_repeats = bool(in_both and np.isin(pairs[0], pairs[1]).any())
    return Shift(_estimate(by_comment[both], people), unknown, in_both, has_repeats)


def around(
    mean: float, left_out: Sequence[Floats], floor: float = 0, floor_degrees: float = 0
) -> tuple[float, float] | None:
    """The 95% interval from each group's means with one person left out. None if nothing varies.

    The variance `floor`, with its degrees of freedom, is used where it is the larger.
    """
    jackknives = [(len(means) - 1, means.var()) for means in left_out if len(means) > 1]
    of_people = sum(freedom * spread for freedom, spread in jackknives)
    if max(of_people, floor) < _NO_VARIANCE:
        return None
    degrees = floor_degrees
    if of_people > floor:  # Welch–Satterthwaite, which is K - 1 for one group of K people.
        degrees = of_people**2 / sum(freedom * spread**2 for freedom, spread in jackknives)
    reach = float(scipy.special.stdtrit(degrees, 0.975) * np.sqrt(max(of_people, floor)))
    return mean - reach, mean + reach


def _estimate(by_comment: Floats, people: pd.DataFrame) -> Estimate:
    if not (n := len(by_comment)):
        return Estimate.undefined(NOT_IN_BOTH)
    mean = float(by_comment.mean())
    if n < 2:
        return Estimate(mean, n=n, reason="only one comment")
    if people["shift"].isna().any():
        reason = "one annotator gave all of an arm's ratings, and may just be harsher or milder"
        if (people["shift"].isna() & people[NO_CONTEXT] & people[CONTEXT]).any():
            reason = "it all rests on one annotator, and context may move others differently"
        return Estimate(mean, n=n, reason=reason)
    if interval := around(mean, _groups(people), by_comment.var(ddof=1) / n, n - 1):
        return Estimate(mean, *interval, n=n)
    return Estimate(mean, n=n, reason="no variation, as every comment has the same shift")


def _groups(people: pd.DataFrame) -> list[Floats]:
    """The shifts without each person: for those of one arm, of the other, and of both."""
    groups = [group.to_numpy() for _, group in people.groupby(list(ARMS))["shift"]]
    is_mixed = (people[NO_CONTEXT] & people[CONTEXT]).any()
    if is_mixed and min(map(len, groups)) == 1:
        # A group of one has no spread of its own, so that person is compared with everyone.
        return [people["shift"].to_numpy()]
    return groups


def without_each(arms: Mapping[Arm, RatedArm], by_comment: Floats, scheme: Scheme) -> pd.DataFrame:
    """For each known person: the mean `shift` without them, and whether they rated in each arm.

    A comment that only they rated in an arm drops out. `squares` is what the change in the shift
    would square to, on average, if their ratings of different comments had nothing in common.
    """
    parts = [_changes(arm, rated, scheme) for arm, rated in arms.items()]
    people, rows, changes = (np.concatenate(column) for column in zip(*parts, strict=True))
    # Someone who rated a comment in both arms changes its shift twice.
    pairs, pair = np.unique(people * len(by_comment) + rows, return_inverse=True)
    changes = np.bincount(pair, changes)
    people, rows = np.divmod(pairs, len(by_comment))
    numbers, person = np.unique(people, return_inverse=True)
    lost = np.isnan(changes)
    change = np.bincount(person, np.where(lost, -by_comment[rows], changes))
    remaining = np.count_nonzero(~np.isnan(by_comment)) - np.bincount(person, lost)
    in_arm = {str(arm): np.isin(numbers, rated.annotators) for arm, rated in arms.items()}
    without = ratio(np.nansum(by_comment) + change, remaining)
    singly = np.where(lost, without[person] - by_comment[rows], changes)
    squares = ratio(np.bincount(person, singly**2), remaining**2)
    return pd.DataFrame({"shift": without, "squares": squares, **in_arm}, index=numbers)


def _changes(arm: Arm, rated: RatedArm, scheme: Scheme) -> tuple[Integers, Integers, Floats]:
    """Each known person's rating: who, its comment, and how that shift changes without it.

    The change is NaN where it is the comment's only rating in the arm.
    """
    known = rated.annotators >= 0
    rows = rated.rows[known]
    value = np.array([code.normalised for code in scheme.codes])[rated.columns[known]]
    change = ratio(labels.scores(rated.counts, scheme)[rows] - value, rated.sizes[rows] - 1)
    return rated.annotators[known], rows, change if arm == CONTEXT else -change
