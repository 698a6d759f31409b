"""A share of independent cases."""

import math

from cctk.stats.estimate import Estimate, Z


def wilson(count: int, n: int) -> Estimate:
    """`count` of `n`, with Wilson's 95% score interval.

    A test holds it equal to SciPy's `binomtest`, which takes a second to import and is about 200
    times as slow a call. The monitor calls this for each annotator.
    """
    if n == 0:
        return Estimate.undefined("no cases")
    share, centre = count / n, (count + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(count * (n - count) / n + Z**2 / 4) / (n + Z**2)
    return Estimate(share, max(0, min(share, centre - half)), min(1, max(share, centre + half)), n)
