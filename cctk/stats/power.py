"""How precisely a study will measure the shift, and its chance of finding one.

People and comments are both random samples, as in Westfall, Kenny and Judd (2014). Numbers of
comments, ratings and people can be arrays.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ncfdtr, stdtrit

_CERTAIN = 5
"""A shift of this many times the interval's margin is always found. SciPy gives NaN far above."""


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
    """Of the shift.

    >>> found = Precision.of("counterbalanced", comments=600, target=5, people=40)
    >>> print(f"{found.standard_error:.6f} {found.power(0.03):.3f}")
    0.009928 0.838
    """

    standard_error: Any
    degrees: Any
    is_hopeful: Any = False
    """Whether the real interval is likely to be clearly wider, and so its power lower.

    Its jackknife overstates the noise of very few ratings a comment. And it is never narrower than
    the variance over comments, in which severity does not cancel.
    """

    @classmethod
    def of(
        cls, design: str, comments: Any, target: Any, people: Any, spreads: Spreads | None = None
    ) -> "Precision":
        """`people` are those who finish, each with the same share of the work."""
        spreads, groups = spreads or Spreads(), 2 if design == "groups" else 1
        of_comments = spreads.comment_shift**2 + 2 * spreads.noise**2 / target
        of_people = spreads.response**2 + (4 * spreads.severity**2 if groups == 2 else 0)
        variance = of_comments / comments + of_people / people
        floor = (of_comments + 2 * spreads.severity**2 / target) / comments
        return cls(np.sqrt(variance), people - groups, (target < 3) | (floor > 1.3 * variance))

    @property
    def margin(self) -> Any:
        """Half the width of the 95% interval."""
        return stdtrit(self.degrees, 0.975) * self.standard_error

    def power(self, shift: float) -> Any:
        """Of a two-sided t test at 5%. The square of a noncentral t is a noncentral F."""
        critical = stdtrit(self.degrees, 0.975)
        distance = shift / np.maximum(self.standard_error, shift / (_CERTAIN * critical))
        return 1 - ncfdtr(1, self.degrees, distance**2, critical**2)
