"""Why agreement can be high while α is low: a toy study, and a model of noisy annotators."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from cctk.stats.alpha import by_chance, coincidences, disagreements
from cctk.stats.categories import Categories
from cctk.stats.coefficients import Agreement, agreement, beyond_chance, pairwise
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers

TOY: Final = Categories(np.array([0.0, 1.0]), ("0", "1"), np.array([0, 1]), np.array([0.0, 1.0]))
"""Two codes, already normalised: 1 is toxic."""

SCENARIOS: Final = {
    "Scattered": ((4, 2), (4, 3), (4, 4)),
    "Concentrated": ((0, 4), (3, 4), (4, 4)),
}
"""Where the three toxic ratings fall among five annotators and five comments."""


@dataclass(frozen=True)
class Working:
    """Each step from a toy matrix to its α."""

    counts: Integers
    """Each comment's numbers of 0s and 1s."""
    coincidences: Floats
    by_chance: Floats
    observed_disagreement: float
    expected_disagreement: float
    pairwise: float | None
    """None where no comment has two ratings."""

    @property
    def alpha(self) -> float | None:
        do, de = self.observed_disagreement, self.expected_disagreement
        return 1 - do / de if de else None

    @property
    def agreement(self) -> Agreement:
        """Every coefficient with its interval, which takes far longer than the rest."""
        return agreement(self.counts, TOY)


def scenario(name: str) -> Floats:
    """A toy matrix, with a row for each annotator and a column for each comment."""
    matrix = np.zeros((5, 5))
    matrix[tuple(zip(*SCENARIOS[name], strict=True))] = 1
    return matrix


def resized(matrix: Floats, annotators: int, comments: int) -> Floats:
    """The matrix cut to this size, or filled out with 0s."""
    kept = matrix[:annotators, :comments]
    return np.pad(kept, [(0, annotators - kept.shape[0]), (0, comments - kept.shape[1])])


def turned(matrix: Floats) -> Iterator[Floats]:
    """Each matrix in which one rating has gone from 0 to 1, 1 to missing, or missing to 0.

    Annotators are interchangeable, so of a comment's equal ratings only the first is turned.
    """
    for comment, ratings in enumerate(matrix.T):
        for rating, annotator in zip(*np.unique(ratings, return_index=True), strict=True):
            changed = matrix.copy()
            changed[annotator, comment] = {0: 1, 1: np.nan}.get(rating, 0)
            yield changed


def working(matrix: Floats) -> Working:
    """For a matrix of 0, 1, and NaN where a rating is missing."""
    counts = (matrix[:, :, None] == TOY.values).sum(axis=0)
    observed, paired = coincidences(counts).sum(axis=0), counts[counts.sum(axis=1) >= 2]
    do, de = map(float, disagreements(observed, TOY.values, "nominal"))
    agreeing = float(pairwise(paired).mean()) if len(paired) else None
    return Working(counts, observed, by_chance(observed), do, de, agreeing)


def expected_coefficients(
    prevalence: Floats, accuracy: float, ratings: int = 5000
) -> dict[str, Floats]:
    """What a study of so many ratings tends to, if each is right with the chance `accuracy`."""
    agreeing = np.full_like(prevalence, accuracy**2 + (1 - accuracy) ** 2)
    toxic = prevalence * accuracy + (1 - prevalence) * (1 - accuracy)
    corrected = beyond_chance(agreeing, np.stack([1 - toxic, toxic], axis=-1))
    kappa = corrected["fleiss_kappa"]
    return {
        "pairwise": agreeing,
        "gwet_ac1": corrected["gwet_ac1"],
        "alpha_nominal": kappa + (1 - kappa) / ratings,  # α pairs ratings without replacement.
        "fleiss_kappa": kappa,
    }
