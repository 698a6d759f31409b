"""The one shape in which every statistic is reported."""

import math
from dataclasses import dataclass
from typing import Any, Final

Z: Final = 1.959963984540054
"""How many standard errors a normal 95% interval reaches."""


@dataclass(frozen=True)
class Estimate:
    """A value with its n and 95% interval, or the reason why it has none.

    With a value but no interval, `reason` says why the interval is missing.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    reason: str | None = None

    def __post_init__(self) -> None:
        numbers = (self.value, self.low, self.high)
        if any(number is not None and not math.isfinite(number) for number in numbers):
            raise ValueError(f"An estimate must be finite, or undefined with a reason: {self!r}")
        if None in numbers and not self.reason:
            raise ValueError(f"An estimate without a value or interval needs a reason: {self!r}")

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> "Estimate":
        return cls(None, n=n, reason=reason)

    def to_json(self) -> dict[str, Any]:
        if self.value is None:
            return {"value": None, "reason": self.reason}
        fields = {"value": self.value, "low": self.low, "high": self.high, "n": int(self.n)}
        return fields | ({"reason": self.reason} if self.reason else {})

    def text(self, digits: int = 3) -> str:
        """For a table cell, such as `0.430 [0.380, 0.490]`. The table shows n beside it."""
        if self.value is None:
            return f"undefined: {self.reason}"
        if self.low is None or self.high is None:
            return f"{self.value:z.{digits}f} (no interval: {self.reason})"
        return f"{self.value:z.{digits}f} [{self.low:z.{digits}f}, {self.high:z.{digits}f}]"
