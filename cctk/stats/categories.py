"""What counts as the same answer when two ratings are compared."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cctk.schemes.scheme import Scheme
from cctk.stats.labels import CodeCounts, Floats
from cctk.stats.rated import Integers

Coding = Literal["clipped", "raw", "binary"]
"""The scheme's clipped codes, its codes as stored, or toxic against all the rest."""


@dataclass(frozen=True)
class Categories:
    values: Floats
    """In rising order. Interval distances are measured on these."""
    names: tuple[str, ...]
    of_code: Integers
    """The category of each of the scheme's codes."""
    normalised: Floats
    """The normalised value of each of the scheme's codes."""

    @classmethod
    def of(cls, scheme: Scheme, coding: Coding = "clipped") -> "Categories":
        read = {
            "clipped": [code.clipped for code in scheme.codes],
            "raw": [code.code for code in scheme.codes],
            "binary": [int(code.meaning == "toxic") for code in scheme.codes],
        }
        values, of_code = np.unique(read[coding], return_inverse=True)
        code_names = np.array([code.name for code in scheme.codes])
        return cls(
            values.astype(np.float64),
            tuple(" or ".join(code_names[of_code == place]) for place in range(len(values))),
            of_code,
            np.array([code.normalised for code in scheme.codes]),
        )

    def fold(self, counts: CodeCounts) -> Integers:
        """Counts by raw code, as counts by category."""
        return counts @ np.eye(len(self.values), dtype=np.int64)[self.of_code]
