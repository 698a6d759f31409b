"""Whether a finding survives other reasonable ways of counting the same ratings."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm, Scheme
from cctk.stats import dawid_skene
from cctk.stats.between import alpha_differences
from cctk.stats.categories import Categories, Coding
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats, toxic_columns
from cctk.stats.rated import Integers, RatedArm
from cctk.stats.shift import mean_shift
from cctk.wording import side_of_zero

Arms = Mapping[Arm, RatedArm]
Outcome = Literal["holds", "moved", "unclear", "clear", "imprecise", "same", "not_run"]
"""`moved`: outside the finding's interval, by more than a smaller sample would be by chance.
`unclear`, `clear`: the interval comes to hold 0, or to leave it out. `imprecise`: too few ratings
are left to tell. `same`: the check has nothing to change. `not_run`: it has no estimate."""

SEED = 0
FEWEST_COMMENTS = 50
"""A small part of a study with fewer than this has too unsteady an interval to overrule it."""
HEAVY = 3
"""A comment or person is heavy from this many times the mean weight."""


@dataclass(frozen=True)
class Check:
    name: str
    """`without_flagged`, `max_ratings`, `complete` or `toxic_or_not`."""
    estimate: Estimate
    outcome: Outcome

    @property
    def fails(self) -> bool:
        return self.outcome in ("moved", "unclear", "clear")


def shift_checks(arms: Arms, scheme: Scheme, target: int, flagged: Collection[int]) -> list[Check]:
    """The mean shift under each check. `flagged` holds annotators' numbers."""
    binary = _as_binary(scheme)
    # Where toxic codes have different scores, toxic-or-not is another scale, and only its side of
    # 0 can be compared.
    same_scale = all(code.normalised == 1 for code in scheme.codes if code.meaning == "toxic")

    def shift(of: Arms, is_binary: bool) -> Estimate:
        return mean_shift(of, binary if is_binary else scheme).mean

    return _checks(shift, arms, scheme, target, flagged, same_scale)


def alpha_checks(
    arms: Arms, scheme: Scheme, target: int, flagged: Collection[int], coding: Coding = "clipped"
) -> list[Check]:
    """The difference in interval α under each check."""

    def difference(of: Arms, is_binary: bool) -> Estimate:
        categories = Categories.of(scheme, "binary" if is_binary else coding)
        plain, context = (categories.fold(of[arm].counts) for arm in (NO_CONTEXT, CONTEXT))
        [found] = alpha_differences(plain, context, categories.values, ("interval",)).values()
        return found

    return _checks(difference, arms, scheme, target, flagged, same_scale=True)


def dawid_skene_table(arms: Arms, scheme: Scheme) -> Integers | str:
    """Comments by their Dawid–Skene label without context (rows) and with it, or else why not."""
    plain, context = (dawid_skene.fit(arms[arm], scheme) for arm in (NO_CONTEXT, CONTEXT))
    if reason := plain.why_undefined or context.why_undefined:
        return reason
    cells = 2 * plain.labels + context.labels
    return np.bincount(cells[~np.isnan(cells)].astype(np.int64), minlength=4).reshape(2, 2)


def at_most(rated: RatedArm, most: int, arm: Arm) -> NDArray[np.bool_]:
    """Which ratings stay when `most` are drawn from each comment that has more.

    The draw is seeded, apart for each arm, and does not depend on the order of the ratings.
    """
    over = np.flatnonzero(rated.sizes[rated.rows] > most)
    over = over[np.lexsort((rated.annotators[over], rated.columns[over], rated.rows[over]))]
    rows, random = rated.rows[over], np.random.default_rng([SEED, ARMS.index(arm)])
    shuffled = over[np.lexsort((random.random(len(over)), rows))]
    kept = np.ones(len(rated.rows), dtype=bool)
    kept[shuffled] = np.arange(len(over)) - np.searchsorted(rows, rows) < most
    return kept


def heaviest(weights: Floats | Integers) -> tuple[int, int, float]:
    """How many of those with any weight are heavy, of how many, and their share of all of it."""
    weights = weights[weights > 0]
    if not len(weights):
        return 0, 0, 0.0
    heavy = weights >= HEAVY * weights.mean()
    return int(heavy.sum()), len(weights), float(weights[heavy].sum() / weights.sum())


def _checks(
    estimate: Callable[[Arms, bool], Estimate],
    arms: Arms,
    scheme: Scheme,
    target: int,
    flagged: Collection[int],
    same_scale: bool,
) -> list[Check]:
    whole = estimate(arms, False)
    if whole.value is None:
        return []
    complete = np.logical_and.reduce([rated.sizes >= target for rated in arms.values()])
    kept = {
        "without_flagged": {a: ~np.isin(of.annotators, list(flagged)) for a, of in arms.items()},
        "max_ratings": {arm: at_most(of, target, arm) for arm, of in arms.items()},
        "complete": {arm: complete[of.rows] for arm, of in arms.items()},
    }
    checks = []
    for name, masks in kept.items():
        if name == "without_flagged" and all((of.annotators < 0).all() for of in arms.values()):
            checks.append(_judged(name, Estimate.undefined("no rating names its annotator"), whole))
        elif all(mask.all() for mask in masks.values()):
            checks.append(Check(name, whole, "same"))
        elif name == "complete" and not complete.any():
            checks.append(_judged(name, Estimate.undefined("no comment is complete"), whole))
        else:
            left = {arm: _keeping(arms[arm], mask, scheme) for arm, mask in masks.items()}
            checks.append(_judged(name, estimate(left, False), whole))
    binary = estimate(arms, True)
    return [*checks, _judged("toxic_or_not", binary, whole, same_scale)]


def _judged(name: str, found: Estimate, whole: Estimate, same_scale: bool = True) -> Check:
    if found.value is None:
        return Check(name, found, "not_run")
    if found.text(12) == whole.text(12) and found.n == whole.n:
        return Check(name, found, "same")
    if whole.value is None or whole.low is None or whole.high is None:
        return Check(name, found, "imprecise")
    is_most = 2 * found.n > whole.n
    if found.n < FEWEST_COMMENTS and not is_most:
        return Check(name, found, "imprecise")
    is_outside = same_scale and not whole.low <= found.value <= whole.high
    if found.low is None or found.high is None:
        return Check(name, found, "moved" if is_outside and is_most else "imprecise")
    reach, own_reach = (whole.high - whole.low) / 2, (found.high - found.low) / 2
    # An estimate from a part of the ratings differs from the whole's by chance, with a variance
    # that is the difference of theirs (Hausman, 1978).
    by_chance = math.sqrt(max(own_reach**2 - reach**2, 0))
    if is_outside and abs(found.value - whole.value) > by_chance:
        return Check(name, found, "moved")
    side, own_side = side_of_zero(whole), side_of_zero(found)
    if own_side != side and own_side:
        return Check(name, found, "clear")
    if same_scale and own_reach > 2 * reach and not own_side:
        return Check(name, found, "imprecise")
    return Check(name, found, "holds" if own_side == side else "unclear")


def _keeping(rated: RatedArm, kept: NDArray[np.bool_], scheme: Scheme) -> RatedArm:
    codes = np.take(scheme.raw_codes, rated.columns[kept])
    return RatedArm.of(rated.rows[kept], codes, len(rated.counts), scheme, rated.annotators[kept])


def _as_binary(scheme: Scheme) -> Scheme:
    """The same codes, with the score 1 if toxic and otherwise 0."""
    values = zip(scheme.codes, toxic_columns(scheme).tolist(), strict=True)
    return replace(scheme, codes=tuple(replace(code, normalised=float(v)) for code, v in values))
