"""Finding, for each design, the study that best meets a wish."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final, Literal, get_args

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.services.planning.pilots import Pilot
from cctk.services.planning.wishes import MOST_COMMENTS, Wish
from cctk.services.study.setup import Design, Setup
from cctk.stats.power import Precision, Spreads
from cctk.validation import checked

AMPLE_POWER: Final = 0.99
"""A budget is not spent on more than this."""
FEWEST_PEOPLE, MOST_PEOPLE = 10, 20_000
FEWEST_EACH: Final = 10
MOST_TARGET: Final = 30


@dataclass(frozen=True)
class Plan:
    design: Design
    people: int
    """Those who finish."""
    recruits: int
    """With those who drop out."""
    comments: int
    target: int
    cap: int
    """One person's ratings, without their checks."""
    minutes: float
    hours: float
    """All that are paid for."""
    cost: float
    standard_error: float
    power: float
    """By the formula."""
    expected_power: float
    """Of the interval that will be reported. Plans are chosen and described by this one."""
    meets_wish: bool

    def precision(self, spreads: Spreads) -> Precision:
        return Precision.of(self.design, self.comments, self.target, self.people, spreads)


@dataclass(frozen=True)
class Proposal:
    wish: Wish
    """With the pilot's values in it."""
    given: frozenset[str]
    pilot: Pilot | None
    plans: dict[Design, Plan]
    """Where the wish cannot be met, the plan that comes nearest."""

    @property
    def best(self) -> Plan:
        """The cheapest that has the power, or else the strongest that the budget allows."""
        budget, enough = self.wish.budget or np.inf, self.wish.wanted_power or AMPLE_POWER
        return min(
            self.plans.values(),
            key=lambda it: (max(it.cost, budget), -min(it.expected_power, enough), it.hours),
        )

    def source(self, name: str) -> Literal["given", "pilot", "assumed"]:
        if name in self.given:
            return "given"
        return "pilot" if self.pilot and name in self.pilot.values else "assumed"


def propose(given: Mapping[str, Any], pilot: Pilot | None = None) -> Proposal:
    """`given` has fields of a `Wish`. They outrank a pilot's values, as those do defaults."""
    values = {**(pilot.values if pilot else {}), **given}
    wish = checked(Wish, values, name=lambda name: f'"{name.replace("_", " ")}"')
    designs = [wish.design] if wish.design else get_args(Design)
    return Proposal(wish, frozenset(given), pilot, {each: plan(wish, each) for each in designs})


def plan(wish: Wish, design: Design) -> Plan:
    options = _frontier(wish, design)
    affordable = options[options["cost"] <= (wish.budget or np.inf)]
    enough = affordable[affordable["expected_power"] >= (wish.wanted_power or AMPLE_POWER)]
    if len(enough):
        chosen = enough.head(1)
    else:
        chosen = affordable.tail(1) if len(affordable) else options.head(1)
    is_met = bool(len(enough if wish.wanted_power else affordable))
    return Plan(design=design, meets_wish=is_met, **chosen.to_dict("records")[0])


def neighbours(wish: Wish, chosen: Plan) -> pd.DataFrame:
    """What more and less money would buy. A study of a given size grows by people and comments."""
    if wish.is_sized:
        free = {"people": None, "comments": None, "target": chosen.target}
        wish = wish.model_copy(update=free | {"most_minutes": chosen.minutes})
    return _frontier(wish, chosen.design)


def people_needed(comments: Any, target: Any, each: Any) -> Any:
    """The fewest who can finish a study at `each` ratings a person, half of them for each side."""
    return 2 * np.ceil(comments * target / np.minimum(each, comments)).astype(int)


def _frontier(wish: Wish, design: Design) -> pd.DataFrame:
    """The studies that no cheaper one matches in power, cheapest first, with `Plan`'s columns."""
    sizes = _sizes(wish)
    minutes = wish.extra_minutes + sizes["cap"] * wish.seconds_per_rating / 60
    recruits = np.ceil((sizes["people"] / (1 - wish.drop_out_percent / 100)).round(6)).astype(int)
    hours = (sizes["people"] + recruits) / 2 * minutes / 60
    cost = (hours * wish.pay_per_hour * (1 + wish.fee_percent / 100)).round(2)
    table = sizes.assign(recruits=recruits, minutes=minutes, hours=hours, cost=cost)

    def precision() -> Precision:
        columns = (table[name].to_numpy() for name in ("comments", "target", "people"))
        return Precision.of(design, *columns, wish.spreads)  # type: ignore[call-arg]

    # Power is slow to compute, so most studies are first ruled out by their standard error.
    found = precision()
    widest = np.maximum(found.jackknife, found.floor)
    table = table.assign(standard_error=found.standard_error, widest=widest)
    table = table.sort_values(["hours", "widest"])
    widest = table.pop("widest")
    table = table[widest <= 1.05 * widest.cummin()]
    found = precision()
    table = table.assign(
        power=found.power(wish.shift), expected_power=found.expected_power(wish.shift)
    )
    power = table["expected_power"]
    return table[power > power.cummax().shift(fill_value=-1) + 1e-9]


def _sizes(wish: Wish) -> pd.DataFrame:
    """`people, comments, target, cap` of each study to consider."""
    target = wish.target or Setup.target
    if wish.people and wish.people < 2 * target:
        raise InputError(
            f"A target of {target} takes at least {2 * target} people, since nobody rates a "
            "comment twice. Allow more people, or lower the target (--target)."
        )
    if wish.people and wish.comments:
        if wish.people > wish.comments * target:
            raise InputError(
                f"{wish.people:,} people would have under two ratings each to give. Allow fewer "
                "people, or more comments."
            )
        cap = -(-2 * wish.comments * target // wish.people)
        columns = {"people": wish.people, "comments": wish.comments, "target": target, "cap": cap}
        return pd.DataFrame([columns])
    most = int((wish.most_minutes - wish.extra_minutes) * 60 / wish.seconds_per_rating + 1e-9)
    if most < 2:
        raise InputError(
            f"{wish.most_minutes:g} minutes a person leave no time for two ratings after consent "
            "and checks. Allow more minutes (--most-minutes)."
        )
    if wish.comments:
        most = min(most, wish.comments)
        targets = [target] if wish.target else range(target, MOST_TARGET + 1)
        fewest = min(FEWEST_EACH, max(wish.comments * target // 5, 2), most)
        table = _crossed(target=targets, cap=_steps(fewest, most, 400))
        table["comments"] = wish.comments
        table["people"] = people_needed(wish.comments, table["target"], table["cap"])
    else:
        fewest = max(FEWEST_PEOPLE // 2, target)
        people = [wish.people] if wish.people else 2 * _steps(fewest, MOST_PEOPLE // 2, 400)
        table = _crossed(people=people, cap=_steps(min(FEWEST_EACH, most), most, 200))
        table["target"] = target
        table["comments"] = (table["people"] // 2 * table["cap"] // target).clip(
            upper=MOST_COMMENTS
        )
    table["cap"] = np.ceil(table["comments"] * table["target"] / (table["people"] // 2)).astype(int)
    if (table := table[(table["people"] >= 4) & (table["cap"] >= 2)].drop_duplicates()).empty:
        raise InputError("So few ratings cannot measure a shift. Allow more comments or ratings.")
    return table


def _steps(first: int, last: int, number: int) -> np.ndarray:
    """Whole numbers: all of them at first, and further apart as they grow."""
    return np.unique(np.geomspace(first, last, number).round().astype(int))


def _crossed(**columns: Any) -> pd.DataFrame:
    return pd.MultiIndex.from_product(columns.values(), names=list(columns)).to_frame(index=False)
