"""The agreement report: each arm on three subsets of its comments, and the arms compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm, Scheme
from cctk.stats.alpha import DISTANCES, NO_OVERLAP
from cctk.stats.between import alpha_differences, cross_replication
from cctk.stats.categories import Categories, Coding
from cctk.stats.coefficients import Agreement, agreement
from cctk.stats.estimate import Estimate
from cctk.stats.rated import RatedArm

SUBSET_NAMES: Final = {"all": "All", "non_toxic": "Non-toxic", "toxic": "Toxic"}

ENOUGH_TOXIC: Final = 25
"""The fewest toxic comments for which `benchmarks/interval_coverage.py` holds a target."""


@dataclass(frozen=True)
class ArmAgreement:
    comments: int
    """Those with a rating."""
    ratings: int
    subsets: dict[str, Agreement]
    """By the keys of `SUBSET_NAMES`."""

    def to_json(self) -> dict[str, Any]:
        subsets = {name: subset.to_json() for name, subset in self.subsets.items()}
        return {"comments": self.comments, "ratings": self.ratings, "subsets": subsets}


@dataclass(frozen=True)
class AgreementReport:
    coding: Coding
    categories: Categories
    arms: dict[Arm, ArmAgreement]
    """Both arms, always. One with no ratings has a reason in place of each value."""
    between: dict[str, Estimate]
    """`xrr_<distance>`, and `alpha_<distance>_difference`: context minus no context."""

    @property
    def rated_arms(self) -> dict[Arm, ArmAgreement]:
        return {arm: found for arm, found in self.arms.items() if found.ratings}

    @property
    def has_overlap(self) -> bool:
        return any(found.subsets["all"].n for found in self.arms.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "codes": self.coding,
            "arms": {arm: found.to_json() for arm, found in self.arms.items()},
            "between": {key: estimate.to_json() for key, estimate in self.between.items()},
        }


def agreement_report(
    arms: Mapping[Arm, RatedArm], scheme: Scheme, coding: Coding = "clipped"
) -> AgreementReport:
    categories = Categories.of(scheme, coding)
    plain, context = (categories.fold(arms[arm].counts) for arm in (NO_CONTEXT, CONTEXT))
    return AgreementReport(
        coding,
        categories,
        {arm: _in_arm(arms[arm], categories) for arm in ARMS},
        cross_replication(plain, context, categories.values)
        | alpha_differences(plain, context, categories.values, DISTANCES),
    )


def _in_arm(arm: RatedArm, categories: Categories) -> ArmAgreement:
    no_pairs = NO_OVERLAP if len(arm.rows) else "this arm has no ratings"
    subsets = {"all": agreement(arm.counts, categories, no_pairs)}
    for subset, label in (("non_toxic", 0), ("toxic", 1)):
        none = f"no {SUBSET_NAMES[subset].lower()} comment has two ratings"
        reason = none if subsets["all"].n else no_pairs
        subsets[subset] = agreement(arm.counts[arm.labels == label], categories, reason)
    return ArmAgreement(int(np.count_nonzero(arm.sizes)), len(arm.rows), subsets)
