"""What a researcher asks of the planner, and what it assumes.

Each input is declared here and nowhere else: its flag of `cctk plan` and its field on the Planner
page come from this.
"""

from dataclasses import fields
from typing import Any, Final

from pydantic import BaseModel, ConfigDict, Field

from cctk.schemes.scheme_files import MAX_TARGET
from cctk.services.study.setup import Design, Setup
from cctk.stats.power import Spreads

USUAL_POWER: Final = 0.8
MOST_COMMENTS: Final = 1_000_000

SIZES: Final = ("people", "comments", "target")
COSTS: Final = (
    "pay_per_hour",
    "fee_percent",
    "seconds_per_rating",
    "extra_minutes",
    "drop_out_percent",
    "most_minutes",
)
SPREADS: Final = tuple(each.name for each in fields(Spreads))


def _input(default: Any, title: str, text: str, low: float, high: float) -> Any:
    return Field(default, title=title, description=text, ge=low, le=high)


def _spread(default: float, title: str, of: str) -> Any:
    return _input(default, title, f"The standard deviation of {of}.", 0, 1)


class Wish(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    shift: float = _input(
        0.03, "Smallest shift that matters", "In the mean score, which runs from 0 to 1.", 0.001, 1
    )
    power: float | None = _input(
        None,
        "Wanted power",
        f"The chance of finding that shift. With no budget it is {USUAL_POWER}.",
        0.1,
        0.999,
    )
    budget: float | None = _input(
        None, "Budget", "The most to spend, fee included, in the currency of the pay.", 1, 10**9
    )
    design: Design | None = Field(None, title="Design", description="Plan only this one.")

    people: int | None = _input(None, "People", "How many finish, if that is fixed.", 4, 100_000)
    comments: int | None = _input(None, "Comments", "How many, if that is fixed.", 2, MOST_COMMENTS)
    target: int | None = _input(
        None,
        "Ratings a comment, in each arm",
        f"If that is fixed. Otherwise {Setup.target}, or more where the comments are too few.",
        1,
        MAX_TARGET,
    )

    pay_per_hour: float = _input(9, "Pay an hour", "In any currency. 0 for volunteers.", 0, 10**6)
    fee_percent: float = _input(
        33.3, "Platform's fee, %", "In percent, on top of the pay. Add any tax.", 0, 200
    )
    seconds_per_rating: float = _input(
        Setup.seconds_per_comment, "Seconds a rating", "The mean over both arms.", 1, 3600
    )
    extra_minutes: float = _input(
        5, "Minutes for consent and checks", "Each person's time on all but the ratings.", 0, 600
    )
    drop_out_percent: float = _input(
        10, "Drop-out, %", "The percent who leave early, and are paid for half of the time.", 0, 90
    )
    most_minutes: float = _input(
        30, "Minutes a person, at most", "The longest that one person is to work.", 1, 60_000
    )

    severity: float = _spread(Spreads.severity, "Spread of severity", "how harsh people are")
    noise: float = _spread(Spreads.noise, "Noise of a rating", "one rating's error")
    comment_shift: float = _spread(
        Spreads.comment_shift, "Spread of comments' shifts", "how far context moves each comment"
    )
    response: float = _spread(
        Spreads.response, "Spread of people's responses", "how far context moves each person"
    )

    @property
    def spreads(self) -> Spreads:
        return Spreads(*(getattr(self, name) for name in SPREADS))

    @property
    def is_sized(self) -> bool:
        """Whether the study's size is given, so that there is nothing to search for."""
        return bool(self.people and self.comments)

    @property
    def wanted_power(self) -> float | None:
        """None asks for the most that the budget buys, or for that of the given size."""
        return self.power or (None if self.budget or self.is_sized else USUAL_POWER)
