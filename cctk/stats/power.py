"""How precisely a study will measure the shift, and its chance of finding one.

People and comments are both random samples, as in Westfall, Kenny and Judd (2014). Numbers of
comments, ratings and people can be arrays.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ncfdtr, stdtrit

_FARTHEST = 100
"""The most standard errors that a shift is taken to be from 0, so that no spread divides by 0."""


@dataclass(frozen=True)
class Spreads:
    """Standard deviations, in normalised ratings.

    The first three defaults are from crowd ratings of Civil Comments in Context (Xenos et al.,
    2021). The last is an assumption.
    """

    severity: float = 0.16
    """Of how harsh people are."""
    noise: float = 0.24
    """Of one rating."""
    comment_shift: float = 0.11
    """Of how far context moves each comment."""
    response: float = 0.04
    """Of how far context moves each person."""


@dataclass(frozen=True)
class Precision:
    """Of the shift, and of the interval that `stats.shift` will put around it.

    That interval rests on the larger of two variances, and each can overstate the true one. Then
    `expected_power` is below `power`.

    >>> found = Precision.of("counterbalanced", comments=600, target=5, people=40)
    >>> print(f"{found.standard_error:.6f} {found.power(0.03):.3f}")
    0.009928 0.838
    """

    standard_error: Any
    degrees: Any
    jackknife: Any
    """The standard error that leaving out each person should give, or the true one if larger."""
    floor: Any
    """The standard error over comments, in which people's severity does not cancel."""
    floor_degrees: Any

    @classmethod
    def of(
        cls, design: str, comments: Any, target: Any, people: Any, spreads: Spreads | None = None
    ) -> "Precision":
        """`people` are those who finish, each with the same share of the work."""
        spreads, groups = spreads or Spreads(), 2 if design == "groups" else 1
        severity, noise = spreads.severity**2, spreads.noise**2
        of_comments = spreads.comment_shift**2 + 2 * noise / target
        of_people = (spreads.response**2 + (4 * severity if groups == 2 else 0)) / people
        variance = of_comments / comments + of_people
        # Without one person, a comment rests on its other raters, with their noise and severity.
        # If it has no others it drops out, and so is counted twice: once for each arm's rater.
        with_others = 2 * (noise + severity / target) / np.maximum(target - 1, 1) / people
        alone = 2 * (of_comments + severity) / (people - 2)
        left_out = np.where(target > 1, with_others, alone)
        jackknife = left_out * (people - groups) / comments + of_people
        return cls(
            standard_error=np.sqrt(variance),
            degrees=people - groups,
            jackknife=np.sqrt(np.maximum(jackknife, variance)),
            floor=np.sqrt((of_comments + 2 * severity / target) / comments),
            floor_degrees=comments - 1,
        )

    @property
    def margin(self) -> Any:
        """Half the width of the 95% interval."""
        return np.maximum(*(stdtrit(degrees, 0.975) * error for error, degrees in self._errors))

    def power(self, shift: float) -> Any:
        """Of a two-sided t test at 5% whose standard error is right on average."""
        return self._power(shift, self.standard_error, self.degrees)

    def expected_power(self, shift: float) -> Any:
        """The chance that the interval leaves out 0. It is never above `power`."""
        return np.minimum(*(self._power(shift, *each) for each in self._errors))

    @property
    def _errors(self) -> tuple[tuple[Any, Any], ...]:
        return (self.jackknife, self.degrees), (self.floor, self.floor_degrees)

    def _power(self, shift: float, reported: Any, degrees: Any) -> Any:
        """With this `reported` standard error. The square of a noncentral t is a noncentral F."""
        error = np.maximum(self.standard_error, np.maximum(reported, shift) / _FARTHEST)
        critical = stdtrit(degrees, 0.975) * reported / error
        missed = ncfdtr(1, degrees, (shift / error) ** 2, critical**2)
        # SciPy gives NaN far out in either tail, where the answer is plain.
        return 1 - np.where(np.isnan(missed), critical > shift / error, missed)
