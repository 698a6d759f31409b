"""Krippendorff's α = 1 − Do/De, from coincidence matrices.

K. Krippendorff, Computing Krippendorff's Alpha-Reliability, 2011. The functions take one matrix
or a stack of them, which is what makes resampling quick.

>>> counts = np.array([[3, 0], [0, 2], [1, 2], [2, 0]])
>>> float(alpha(coincidences(counts).sum(axis=0), np.array([0.0, 2.0]), "nominal").round(6))
0.625
"""

from typing import Final, Literal

import numpy as np

from cctk.stats.bootstrap import ratio
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers

Distance = Literal["nominal", "ordinal", "interval"]
DISTANCES: Final[tuple[Distance, ...]] = ("nominal", "ordinal", "interval")

NO_OVERLAP: Final = "no overlap, as no comment has two ratings"
NO_VARIATION: Final = "no variation, as every rating is the same"


def coincidences(counts: Integers) -> Floats:
    """Each comment's ordered pairs of ratings by category, over its number of ratings less one."""
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1]))
    return pairs / np.maximum(counts.sum(axis=1) - 1, 1)[:, None, None]


def by_chance(observed: Floats) -> Floats:
    """The coincidences to expect if the same ratings were paired at random."""
    totals = observed.sum(axis=-1)
    pairs = totals[..., :, None] * (totals[..., None, :] - np.eye(totals.shape[-1]))
    return pairs / np.maximum(totals.sum(axis=-1) - 1, 1)[..., None, None]


def squared_distances(values: Floats, totals: Floats, distance: Distance) -> Floats:
    """Squared distances between categories. Ordinal ones depend on how often each was used."""
    if distance == "nominal":
        return 1 - np.eye(len(values))
    places = totals.cumsum(axis=-1) - totals / 2 if distance == "ordinal" else values
    return (places[..., :, None] - places[..., None, :]) ** 2


def disagreements(observed: Floats, values: Floats, distance: Distance) -> tuple[Floats, Floats]:
    """Do and De, as sums over the matrices: neither is divided by the number of ratings."""
    apart = squared_distances(values, observed.sum(axis=-1), distance)
    return (observed * apart).sum(axis=(-2, -1)), (by_chance(observed) * apart).sum(axis=(-2, -1))


def alpha(observed: Floats, values: Floats, distance: Distance) -> Floats:
    """NaN for a matrix with fewer than two categories in use."""
    return 1 - ratio(*disagreements(observed, values, distance))
