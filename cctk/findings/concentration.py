"""Whether a few comments or people carry much of the shift, or of α."""

from collections.abc import Iterator

import numpy as np

from cctk.schemes.scheme import Arm
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import RatedArm
from cctk.stats.robustness import HEAVY, heaviest
from cctk.stats.shift import shifts
from cctk.wording import IN_ARM, count, figure, percent, side_of_zero

_COMMENTS_SHARE = 0.1
_PEOPLE_SHARE = 0.25
_FLAGGED_SHARE = 0.1


def of_shift(selected: Selected) -> Iterator[str]:
    by_comment = shifts(selected.arms, selected.data.study.scheme)
    yield from _few_shifts(by_comment[~np.isnan(by_comment)], selected.switches.shift.mean)
    for arm, rated in selected.arms.items():
        compared = rated.only(~np.isnan(by_comment))
        weights = 1 / compared.sizes[compared.rows]
        yield from _few_people(selected, arm, compared, weights, "the weight in the shift")


def of_alpha(selected: Selected) -> Iterator[str]:
    paired = {arm: rated.only(rated.sizes >= 2) for arm, rated in selected.arms.items()}
    if notes := [note for arm, rated in paired.items() for note in _few_comments(arm, rated)]:
        yield from [*notes, "α weighs a comment by its ratings."]
    for arm, rated in paired.items():
        yield from _few_people(selected, arm, rated, np.ones(len(rated.rows)), "the ratings in α")


def _few_comments(arm: Arm, rated: RatedArm) -> Iterator[str]:
    few, of, share = heaviest(rated.sizes)
    if share >= _COMMENTS_SHARE:
        sizes = rated.sizes[rated.sizes > 0]
        yield (
            f"{IN_ARM[arm].capitalize()}, {few:,} of {count(of, 'comment')} "
            f"{'has' if few == 1 else 'have'} {percent(share)} of the ratings: up to "
            f"{sizes.max():,}, where the median is {np.median(sizes):,.0f}."
        )


def _few_people(
    selected: Selected, arm: Arm, rated: RatedArm, weights: Floats, what: str
) -> Iterator[str]:
    """`weights` has one for each rating."""
    if not (known := rated.annotators >= 0).any():
        return
    start = IN_ARM[arm].capitalize()
    few, of, share = heaviest(np.bincount(rated.annotators[known], weights[known]))
    if (share := share * weights[known].sum() / weights.sum()) >= _PEOPLE_SHARE:
        yield (
            f"{start}, {few:,} of {count(of, 'annotator')}, with {HEAVY} times the mean share or "
            f"more, {'carries' if few == 1 else 'carry'} {percent(share)} of {what}."
        )
    theirs = np.isin(rated.annotators, selected.flagged)
    if (share := weights[theirs].sum() / weights.sum()) >= _FLAGGED_SHARE:
        few = len(np.unique(rated.annotators[theirs]))
        yield (
            f"{start}, {count(few, 'flagged annotator')} {'carries' if few == 1 else 'carry'} "
            f"{percent(share)} of {what}."
        )


def _few_shifts(by_comment: Floats, shift: Estimate) -> Iterator[str]:
    """Where most of a clear shift comes from the hundredth of comments that moved furthest."""
    if not side_of_zero(shift):
        return
    sizes = np.abs(by_comment).round(9)
    rest = by_comment[sizes <= np.quantile(sizes, 0.99)]
    if rest.mean() / by_comment.mean() < 0.5:
        yield (
            f"Most of the shift comes from {len(by_comment) - len(rest):,} of "
            f"{count(len(by_comment), 'comment')}: without those that moved furthest either way, "
            f"it is {figure(rest.mean(), 3)}."
        )
