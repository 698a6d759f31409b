"""One arm's ratings: the input of every agreement and switch statistic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cctk.schemes.scheme import Scheme
from cctk.stats.labels import CodeCounts, Floats, count_codes, labels

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class RatedArm:
    """The two arms of a study number its comments alike, from 0."""

    rows: Integers
    """For each rating, its comment."""
    columns: Integers
    """For each rating, its code's place in the scheme."""
    annotators: Integers
    """For each rating, a number for its annotator: negative where they are unknown.

    The same number in both arms is the same person.
    """
    counts: CodeCounts
    labels: Floats
    """For each comment: 1, 0, or NaN where it has no label."""

    @classmethod
    def of(
        cls,
        rows: ArrayLike,
        codes: ArrayLike,
        comments: int,
        scheme: Scheme,
        annotators: ArrayLike | None = None,
        given: ArrayLike | None = None,
    ) -> "RatedArm":
        """From each rating's comment and raw code. Labels follow the scheme unless given."""
        rows, codes = np.asarray(rows, np.int64), np.asarray(codes, np.int64)
        counts = count_codes(rows, codes, comments, scheme)
        return cls(
            rows,
            np.searchsorted(scheme.raw_codes, codes),
            np.full(len(rows), -1) if annotators is None else np.asarray(annotators, np.int64),
            counts,
            labels(counts, scheme) if given is None else np.asarray(given, np.float64),
        )

    @property
    def sizes(self) -> Integers:
        """Each comment's number of ratings."""
        return self.counts.sum(axis=1)

    def by(self, annotators: ArrayLike, scheme: Scheme) -> "RatedArm":
        """Only these people's ratings, and the labels that follow from them."""
        kept = np.isin(self.annotators, annotators)
        codes = np.take(scheme.raw_codes, self.columns[kept])
        return RatedArm.of(self.rows[kept], codes, len(self.counts), scheme, self.annotators[kept])

    def only(self, keep: NDArray[np.bool_]) -> "RatedArm":
        """The other comments lose their ratings and labels, and keep their rows."""
        kept = keep[self.rows]
        return RatedArm(
            self.rows[kept],
            self.columns[kept],
            self.annotators[kept],
            self.counts * keep[:, None],
            np.where(keep, self.labels, np.nan),
        )
