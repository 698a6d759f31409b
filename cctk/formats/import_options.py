"""What a researcher can say about the files that they import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from cctk.errors import InputError
from cctk.schemes.scheme import Scheme, scale_scheme
from cctk.schemes.scheme_files import MAX_CODES

Scale = Literal["codes", "normalized", "binary"]
SCALES: tuple[Scale, ...] = ("codes", "normalized", "binary")

Pairs = tuple[tuple[str, str], ...]

_SPAN = re.compile(r"(-?\d{1,4})\s*(?:-|\N{EN DASH}|\.\.|to)\s*(-?\d{1,4})")
_WHOLE_NUMBER = re.compile(r"-?\d{1,4}")
_LONGEST_NAME = 80
_SWITCHES = ("no_header", "people_in_rows", "annotator_from_file", "same_people")
_POINT = re.compile(r"([+-]?\d{1,3})(\.0+)?")


@dataclass(frozen=True)
class ReadOptions:
    map: Pairs = ()
    """`(role, column)`, each for whichever of the files have that column."""
    arm: str | None = None
    """The arm of ratings and labels whose file does not name one."""
    arm_of_file: Pairs = ()
    """`(file name, arm)`, in place of `arm` for that file."""
    scale: str | None = None
    """One of `SCALES`, or the lowest and highest code of the files' own scale, as in `1-5`."""
    recode: Pairs = ()
    """`(cell, meaning)`. The meaning is a code, a code's name, an arm, or empty for no rating."""
    encoding: str | None = None
    toxic_from: int | None = None
    """The lowest code of the files' own scale that means toxic."""
    annotator_from_file: bool = False
    """Each file is one person's, who is named after it."""
    people_in_rows: bool = False
    """A row is a person and a column a comment."""
    no_header: bool = False
    same_people: bool = False
    """A name in both arms is one person, who rated in both."""

    @property
    def span(self) -> tuple[int, int] | None:
        """The lowest and highest code, where `scale` gives them."""
        found = _SPAN.fullmatch((self.scale or "").strip())
        return (int(found[1]), int(found[2])) if found else None

    @property
    def cell_scale(self) -> Scale | None:
        """How a cell is read. On the files' own scale, it is a code."""
        if self.toxic_from is not None and not self.span:
            raise InputError("Where toxic starts needs the scale's ends too (--scale LOW-HIGH).")
        if self.scale is None:
            return None
        if self.span:
            return "codes"
        for scale in SCALES:
            if self.scale.strip().lower().replace("normalised", "normalized") == scale:
                return scale
        raise InputError(
            f'"{self.scale}" is not a scale. Use one of {", ".join(SCALES)}, or the lowest and '
            "highest code, as in 1-5."
        )

    def own_scheme(self) -> Scheme | None:
        """The scheme of the files' own scale, if `scale` gives one."""
        if not self.span:
            return None
        if self.toxic_from is None:
            raise InputError("Say at which code of this scale toxic starts (--toxic-from N).")
        return scale_scheme(*self.span, self.toxic_from, _words(self.recode))

    def arguments(self) -> list[str]:
        """These options as `cctk import` takes them."""
        words = [f"--{name.replace('_', '-')}" for name in _SWITCHES if getattr(self, name)]
        for role, column in self.map:
            words += ["--map", f"{role}={column}"]
        for name in ("arm", "encoding", "scale", "toxic_from"):
            if (value := getattr(self, name)) is not None:
                words += [f"--{name.replace('_', '-')}", str(value)]
        for cell, meaning in self.recode:
            words += ["--recode", f"{cell}={meaning}"]
        return words

    def for_reading(self) -> "ReadOptions":
        """A plain `ReadOptions`, also from a subclass that has more fields."""
        return ReadOptions(**{own.name: getattr(self, own.name) for own in fields(ReadOptions)})


def _words(recode: Pairs) -> dict[int, str]:
    """The words that are recoded to each number, as its name."""
    words: dict[int, list[str]] = {}
    for cell, meaning in recode:
        if any(map(str.isalpha, cell)) and _WHOLE_NUMBER.fullmatch(meaning.strip()):
            words.setdefault(int(meaning), []).append(" ".join(cell.split()))
    return {code: " / ".join(own)[:_LONGEST_NAME] for code, own in words.items()}


def likely_order(values: Sequence[str]) -> list[str]:
    """Whole numbers rise, with any gaps filled. Words have no order until they are given one."""
    by_number = {_number(value): value for value in values}
    numbers = [number for number in by_number if number is not None]
    if not numbers or max(numbers) - min(numbers) >= MAX_CODES:
        return []
    return [by_number.get(n, str(n)) for n in range(min(numbers), max(numbers) + 1)]


def scale_options(
    order: Sequence[str], first_toxic: str | None, values: Sequence[str]
) -> dict[str, Any]:
    """The options that make a scale of `order`, least toxic first. Other `values` are no rating.

    >>> scale_options(["fine", "rude"], "rude", ["rude", "?", "fine"])["recode"]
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
    found = _POINT.fullmatch(value.strip())
    return int(found[1]) if found else None
