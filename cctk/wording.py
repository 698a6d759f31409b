"""Numbers in sentences, and users' text in HTML."""

import html
from collections.abc import Mapping, Sequence
from typing import Final

from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm
from cctk.stats.estimate import Estimate

IN_ARM: Final = {NO_CONTEXT: "without context", CONTEXT: "with context"}

_MOST_DIGITS = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_order(people: Mapping[Arm, int]) -> str:
    """From the number of people whose first block was in each arm."""
    return f"{people[NO_CONTEXT]:,} began without context and {people[CONTEXT]:,} with it"


def listed(items: Sequence[str]) -> str:
    """Such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def figure(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 0) -> str:
    """With more digits where it would read as 0% or 100% and is not."""
    while digits < _MOST_DIGITS and 0 < share < 1 and round(100 * share, digits) in (0, 100):
        digits += 1
    return f"{share:.{digits}%}"


def chance(power: float) -> str:
    """A power, which is never certain."""
    return "over 99%" if power >= 0.995 else f"{power:.0%}"


def digits_for(estimate: Estimate, digits: int) -> int:
    """These digits, or as many more as it takes to see that the interval leaves out 0."""
    if side_of_zero(estimate):
        nearest = min(abs(estimate.low or 0), abs(estimate.high or 0))
        while round(nearest, digits) == 0:
            digits += 1
    return digits


def stated(estimate: Estimate, digits: int = 2) -> str:
    """Such as `0.43 (95% interval 0.38 to 0.49, n = 975)`."""
    if estimate.value is None:
        return f"undefined ({estimate.reason})"
    digits = digits_for(estimate, digits)
    value, n = figure(estimate.value, digits), f"n = {estimate.n:,}"
    if estimate.low is None or estimate.high is None:
        return f"{value} ({n}; no interval: {estimate.reason})"
    low, high = figure(estimate.low, digits), figure(estimate.high, digits)
    return f"{value} (95% interval {low} to {high}, {n})"


def side_of_zero(estimate: Estimate) -> int | None:
    """1 or −1 if the interval lies on one side of 0, 0 if it covers 0, None if there is none."""
    if estimate.low is None or estimate.high is None:
        return None
    low, high = round(estimate.low, _MOST_DIGITS), round(estimate.high, _MOST_DIGITS)
    return int(low > 0) - int(high < 0)


def p_value(p: float) -> str:
    return "p < 1e-300" if p < 1e-300 else f"p = {p:.2g}"


def markup(text: str, css_class: str = "") -> str:
    """HTML that shows as `text` was typed, in its own direction of writing."""
    return f'<div class="cctk-text {css_class}" dir="auto">{html.escape(text)}</div>'
