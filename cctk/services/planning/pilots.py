"""What a study's ratings say about the planner's assumptions."""

from dataclasses import dataclass

import numpy as np

from cctk.services.planning.wishes import SPREADS
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.services.study.studies import Study
from cctk.stats.estimate import Estimate
from cctk.stats.paired import mean_of
from cctk.stats.spreads import estimate_spreads
from cctk.store.annotation import progress

LONGEST_SECONDS = 120
"""A rating that took longer held a break, and counts as this long."""


@dataclass(frozen=True)
class Pilot:
    study: Study
    estimates: dict[str, Estimate]
    """The spreads and the pace, by their names in a `Wish`."""

    @property
    def values(self) -> dict[str, float]:
        """Those that it can give."""
        return {name: e.value for name, e in self.estimates.items() if e.value is not None}


def measure(data: Dataset) -> Pilot:
    found = estimate_spreads(Selected(data).arms, data.study.scheme)
    if found["noise"].value is not None and found["noise"].value < 1e-6:
        found = dict.fromkeys(SPREADS, Estimate.undefined("its ratings do not vary enough"))
    return Pilot(data.study, found | {"seconds_per_rating": _pace(data.study)})


def _pace(study: Study) -> Estimate:
    """The mean of people's means, since it is the sum of the times that is paid for."""
    with study.db.read() as tx:
        means = np.array(progress.mean_seconds(tx, study.pk, LONGEST_SECONDS), float)
    if len(means) < 2:
        return Estimate.undefined("fewer than two people's ratings were timed")
    if means.mean() < 1:
        return Estimate.undefined("its ratings took under a second, too little to read a comment")
    return mean_of(means, "person", (0, np.inf))
