"""Means over folds, with the interval of Nadeau and Bengio (2003) for folds that overlap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from cctk.stats.estimate import Estimate

TEST_TO_TRAIN = 20 / 60
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class FoldMean(Estimate):
    """A mean over folds. Its `n` is the test comments of one fold, on average."""

    folds: tuple[float | None, ...] = ()
    """Each fold's value, or None where it is undefined and so left out."""

    @property
    def left_out(self) -> int:
        return self.folds.count(None)

    @property
    def folds_alike(self) -> bool:
        """Equal folds give an interval of no width, however few comments they rest on."""
        kept = [value for value in self.folds if value is not None]
        return len(kept) > 1 and len(set(kept)) == 1

    @property
    def caveat(self) -> str:
        """What to know before trusting the interval, or why there is none."""
        said = [
            f"undefined in {self.left_out} of {len(self.folds)} folds" if self.left_out else "",
            "the folds are equal, so the interval is too narrow" if self.folds_alike else "",
        ]
        return self.reason or "; ".join(filter(None, said))

    @property
    def basis(self) -> str:
        """Such as `5 folds of 196 test comments`."""
        total = len(self.folds)
        counted = f"{total - self.left_out} of {total}" if self.left_out else str(total)
        return f"{counted} fold{'s' if total > 1 else ''} of {self.n:,} test comments"

    def to_json(self) -> dict[str, Any]:
        counted = {"folds": list(self.folds), "folds_left_out": self.left_out}
        return super().to_json() | ({} if self.value is None else counted)


def margin(variance: float | NDArray[np.float64], folds: int) -> Any:
    """Half the width of a 95% interval, from the sample variance of two or more folds."""
    return stdtrit(folds - 1, 0.975) * np.sqrt(variance * (1 / folds + TEST_TO_TRAIN))


def over_folds(
    values: Sequence[float],
    sizes: Sequence[int],
    undefined: str,
    bounds: tuple[float, float] = UNBOUNDED,
) -> FoldMean:
    """The mean of the values that are not NaN. Its interval is cut to `bounds`.

    `undefined` is the reason to give where no fold has a value.
    """
    folds = tuple(None if math.isnan(value) else float(value) for value in values)
    kept = [value for value in folds if value is not None]
    if not kept:
        return FoldMean(None, reason=undefined, folds=folds)
    count = len(kept)
    mean = math.fsum(kept) / count
    n = round(sum(s for s, value in zip(sizes, folds, strict=True) if value is not None) / count)
    if count == 1:
        return FoldMean(mean, n=n, reason="only one fold has a value", folds=folds)
    half = float(margin(math.fsum((value - mean) ** 2 for value in kept) / (count - 1), count))
    return FoldMean(mean, max(mean - half, bounds[0]), min(mean + half, bounds[1]), n, folds=folds)
