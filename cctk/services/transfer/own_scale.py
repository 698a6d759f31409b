"""From the files' values, put in order by the researcher, to the options that make them a scale."""

import re
from collections.abc import Sequence
from typing import Any

from cctk.errors import InputError
from cctk.schemes.scheme_files import MAX_CODES

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,3})(\.0+)?")


def likely_order(values: Sequence[str]) -> list[str]:
    """Whole numbers rise, with any gaps filled. Words have no order until they are given one."""
    by_number = {_number(value): value for value in values}
    numbers = [number for number in by_number if number is not None]
    if not numbers or max(numbers) - min(numbers) >= MAX_CODES:
        return []
    return [by_number.get(n, str(n)) for n in range(min(numbers), max(numbers) + 1)]


def options(order: Sequence[str], first_toxic: str | None, values: Sequence[str]) -> dict[str, Any]:
    """`order` runs from the least toxic to the most. The other `values` are no rating.

    >>> options(["fine", "rude"], "rude", ["rude", "?", "fine"])["recode"]
    (('fine', '1'), ('rude', '2'), ('?', ''))
    """
    if not 2 <= len(order) <= MAX_CODES:
        raise InputError(f"A scale has 2 to {MAX_CODES} values. Put that many in order.")
    if first_toxic is None or first_toxic not in order[1:]:
        raise InputError("Say at which value toxic starts. It cannot be the lowest.")
    low = _number(order[0])
    if low is None or list(map(_number, order)) != list(range(low, low + len(order))):
        low = 1
    codes = {value: code for code, value in enumerate(order, low)}
    recode = [(value, str(code)) for value, code in codes.items() if _number(value) != code]
    return {
        "scheme": None,
        "scale": f"{low}-{low + len(order) - 1}",
        "toxic_from": codes[first_toxic],
        "recode": (*recode, *((value, "") for value in values if value not in codes)),
    }


def _number(value: str) -> int | None:
    found = _WHOLE_NUMBER.fullmatch(value.strip())
    return int(found[1]) if found else None
