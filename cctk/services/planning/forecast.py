"""The precision that a study should reach when it is finished. It looks at no effect."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from cctk.schemes.scheme import ARMS
from cctk.services.annotation.desk import Desk, read_desk
from cctk.services.planning.planner import people_needed
from cctk.services.planning.wishes import SPREADS, USUAL_POWER, Wish
from cctk.services.study.setup import Design
from cctk.services.study.studies import Study
from cctk.stats.power import Precision, Spreads
from cctk.store import study_rows
from cctk.store.annotation import annotator_rows, check_rows, invite_rows, progress
from cctk.validation import checked

_LEEWAY = 0.02
"""A study is not called weak for missing its power by less, as it may once people are at work."""


@dataclass(frozen=True)
class Forecast:
    design: Design
    comments: int
    target: int
    people: int
    """As many with equal shares would give the same precision."""
    has_cap: bool
    is_collecting: bool
    aim: Wish
    """The shift, power and spreads of the plan that was applied, or else the defaults."""
    is_planned: bool
    measured: tuple[str, ...]
    """The spreads that are the study's own."""
    spreads: Spreads

    @property
    def precision(self) -> Precision:
        return Precision.of(self.design, self.comments, self.target, self.people, self.spreads)

    @property
    def power(self) -> float:
        return float(self.precision.expected_power(self.aim.shift))

    @property
    def is_weak(self) -> bool:
        """While more people or comments could still help."""
        return self.is_collecting and self.power < (self.aim.power or USUAL_POWER) - _LEEWAY


def of(study: Study, own: Mapping[str, float] | None = None) -> Forecast | None:
    """With its `own` spreads, if any.

    None if it has one arm or too few known people, or lacks ratings that nobody means to collect.
    """
    with read_desk(study) as desk:
        comments = progress.complete_everywhere(desk.tx, study.pk)["comments"]
        if len(desk.setup.arms) < len(ARMS) or comments < 2:
            return None
        missing = sum(progress.of_arm(desk.tx, study.pk, arm)["missing"] for arm in ARMS)
        if missing and (desk.study.state == "closed" or _is_only_imported(desk)):
            return None
        people = progress.people(desk.tx, study.pk, desk.in_use)
        people = people[~people["excluded"] & people["blocks"].ne("left")]
        number = _people_in_the_end(desk, people, comments, missing)
    if number < 3:
        return None
    arms = people.loc[people["ratings"] > 0, "arm"]
    is_within = not missing and (arms == "both").all()  # As an import can be.
    aim = checked(Wish, desk.setup.planned, "The plan that was applied")
    measured = {name: own[name] for name in SPREADS if own and name in own}
    return Forecast(
        "counterbalanced" if is_within else desk.setup.design,
        comments,
        desk.study.target,
        number,
        has_cap=bool(desk.setup.cap),
        is_collecting=bool(missing),
        aim=aim,
        is_planned=bool(desk.setup.planned),
        measured=tuple(measured),
        spreads=Spreads(**asdict(aim.spreads) | measured),
    )


def _is_only_imported(desk: Desk) -> bool:
    """Whether it came with its ratings or labels, and nothing is prepared for collecting more."""
    tx, pk, chosen = desk.tx, desk.study.pk, desk.setup
    if chosen.cap or chosen.has_blocks or annotator_rows.has_enrolled(tx, pk):
        return False
    is_rated = any(study_rows.has_ratings_or_labels(tx, pk, arm) for arm in ARMS)
    return is_rated and not invite_rows.of_study(tx, pk)


def _people_in_the_end(desk: Desk, people: pd.DataFrame, comments: int, missing: int) -> int:
    """Kish's effective number, if those at work and all newcomers go on to the cap."""
    cap, gold = desk.setup.cap, check_rows.count(desk.tx, desk.study.pk, "gold")
    each = min(cap - min(gold, cap // desk.setup.gold_every) or comments, comments)
    loads = people["ratings"].to_numpy(float)
    if not loads.any() and missing:
        return int(people_needed(comments, desk.study.target, each))
    in_browser = (people["source"] == "browser").to_numpy()
    loads -= in_browser * np.minimum(gold, loads // desk.setup.gold_every)
    room = np.where(people["working"], np.maximum(each - loads, 0), 0)
    taken = min(room.sum(), missing)
    loads += room * taken / max(room.sum(), 1)
    newcomers = math.ceil((missing - taken) / each)
    squares = (loads**2).sum() + (missing - taken) ** 2 / max(newcomers, 1)
    return round((loads.sum() + missing - taken) ** 2 / squares) if squares else 0
