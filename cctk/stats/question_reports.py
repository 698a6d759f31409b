"""Agreement on each question of a graded scheme, and how features go with levels and each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cctk.schemes.scheme import Scheme
from cctk.stats.categories import Categories
from cctk.stats.coefficients import Agreement, agreement
from cctk.stats.estimate import Estimate
from cctk.stats.labels import CodeCounts, Floats
from cctk.stats.proportion import wilson

_YES_OR_NO = Categories(np.arange(2.0), ("no", "yes"), np.arange(2), np.arange(2.0))
_NO_OVERLAP = "no comment has two ratings with features"


@dataclass(frozen=True)
class FeatureFindings:
    agreement: Agreement
    share: Estimate
    """Of the comments whose features are known."""
    by_level: dict[int, Estimate]
    """Its share of the comments at each level."""
    together: dict[str, Estimate]
    """Of the comments that have it, the share that have each other feature too."""

    def to_json(self) -> dict[str, Any]:
        return {
            "agreement": self.agreement.to_json(),
            "share": self.share.to_json(),
            "by_level": {str(level): share.to_json() for level, share in self.by_level.items()},
            "together": {name: share.to_json() for name, share in self.together.items()},
        }


@dataclass(frozen=True)
class QuestionReport:
    """One arm. Agreement is from the ratings, and the rest from final levels and features."""

    toxic_or_not: Agreement
    level: Agreement
    features: dict[str, FeatureFindings]
    described: int
    """The comments whose features are known."""

    def to_json(self) -> dict[str, Any]:
        return {
            "toxic_or_not": self.toxic_or_not.to_json(),
            "level": self.level.to_json(),
            "features": {name: found.to_json() for name, found in self.features.items()},
        }


def question_report(
    scheme: Scheme, counts: CodeCounts, marks: pd.DataFrame, final: pd.DataFrame, levels: Floats
) -> QuestionReport:
    """`marks` has a row a rating, indexed by comment. `final` and `levels` have one a comment."""
    by_comment = marks.groupby(level=0)
    yes, asked = by_comment.sum().astype("int64"), by_comment.size()
    known = final.notna().any(axis=1).to_numpy()
    has, levels = final[known] == 1, levels[known]
    features = {
        name: FeatureFindings(
            agreement(np.column_stack([asked - yes[name], yes[name]]), _YES_OR_NO, _NO_OVERLAP),
            _share(has[name]),
            {level: _share(has.loc[levels == level, name]) for level in scheme.raw_codes},
            {other: _share(has.loc[has[name], other]) for other in has if other != name},
        )
        for name in scheme.feature_names
    }
    return QuestionReport(
        agreement(counts, Categories.of(scheme, "binary")),
        agreement(counts, Categories.of(scheme, "raw")),
        features,
        len(has),
    )


def _share(cases: pd.Series) -> Estimate:
    return wilson(int(cases.sum()), len(cases))
