"""Why agreement can be high while α is low: a toy study, and a model of noisy annotators."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from cctk.stats.alpha import by_chance, disagreements
from cctk.stats.categories import Categories
from cctk.stats.coefficients import Agreement, agreement, beyond_chance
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
    agreement: Agreement
    by_chance: Floats
    observed_disagreement: float
    expected_disagreement: float


def scenario(name: str) -> Floats:
    """A toy matrix, with a row for each annotator and a column for each comment."""
    matrix = np.zeros((5, 5))
    matrix[tuple(zip(*SCENARIOS[name], strict=True))] = 1
    return matrix


def resized(matrix: Floats, annotators: int, comments: int) -> Floats:
    """The matrix cut to this size, or filled out with 0s."""
    kept = matrix[:annotators, :comments]
    return np.pad(kept, [(0, annotators - kept.shape[0]), (0, comments - kept.shape[1])])


def working(matrix: Floats) -> Working:
    """For a matrix of 0, 1, and NaN where a rating is missing."""
    counts = (matrix[:, :, None] == TOY.values).sum(axis=0)
    found = agreement(counts, TOY)
    observed, expected = disagreements(found.coincidences, TOY.values, "nominal")
    return Working(counts, found, by_chance(found.coincidences), float(observed), float(expected))


def expected_coefficients(
    prevalence: Floats, accuracy: float, ratings: int = 5000
) -> dict[str, Floats]:
    """What a study of so many ratings tends to, if each is right with the chance `accuracy`."""
    pairwise = np.full_like(prevalence, accuracy**2 + (1 - accuracy) ** 2)
    toxic = prevalence * accuracy + (1 - prevalence) * (1 - accuracy)
    corrected = beyond_chance(pairwise, np.stack([1 - toxic, toxic], axis=-1))
    kappa = corrected["fleiss_kappa"]
    return {
        "pairwise": pairwise,
        "gwet_ac1": corrected["gwet_ac1"],
        "alpha_nominal": kappa + (1 - kappa) / ratings,  # α pairs ratings without replacement.
        "fleiss_kappa": kappa,
    }
