"""The spreads that decide a study's power, estimated from ratings.

Each is a sum of squares, less what the other spreads are expected to add to it: Henderson's (1953)
third method, which holds however unevenly people and comments are crossed. None of them depends on
the mean shift, so they can be looked at while a study runs.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import pinvh
from scipy.special import chdtri

from cctk.schemes.scheme import ARMS, CONTEXT, Arm, Scheme
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.power import Spreads
from cctk.stats.rated import RatedArm

LEAST_DEGREES = 6
MOST_PEOPLE = 600
"""Only the busiest are compared with each other, since the work grows with their number cubed."""


@dataclass(frozen=True)
class _Fit:
    """Least squares for people's severity, from how they differ on the same comments."""

    normal: Floats
    totals: Floats
    inverse: Floats
    degrees: int

    @classmethod
    def of(cls, normal: Floats, totals: Floats) -> "_Fit":
        if not normal.any():
            return cls(normal, totals, normal, 0)
        return cls(normal, totals, *pinvh(normal, atol=1e-8, return_rank=True))

    @property
    def explained(self) -> float:
        return float(self.totals @ self.inverse @ self.totals)


def estimate_spreads(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> dict[str, Estimate]:
    """By the names of `Spreads`, with rough intervals that assume normal ratings.

    Where people cannot be compared, the noise holds their differences too.
    """
    values = np.array([code.normalised for code in scheme.codes])
    ratings = pd.concat(
        pd.DataFrame(
            {"row": its.rows, "person": its.annotators, "value": values[its.columns]}
        ).assign(side=0.5 if arm == CONTEXT else -0.5, cell=its.rows * 2 + (arm == CONTEXT))
        for arm, its in ((arm, arms[arm]) for arm in ARMS)
    ).reset_index(drop=True)
    busiest = ratings.loc[ratings["person"] >= 0, "person"].value_counts().index[:MOST_PEOPLE]
    found = _of_people(ratings[ratings["person"].isin(busiest)])
    if not found:
        why = "too few people rated the same comments" if len(busiest) else "nobody is named"
        found = dict.fromkeys(("severity", "response"), Estimate.undefined(why))
        degrees = len(ratings) - ratings["cell"].nunique()
        few = "too few comments were rated twice"
        found["noise"] = _spread((_within(ratings) ** 2).sum(), degrees, 0, degrees, degrees, few)
    found["comment_shift"] = _of_comments(ratings, found)
    return {each.name: found[each.name] for each in fields(Spreads)}


def _of_people(ratings: pd.DataFrame) -> dict[str, Estimate]:
    """Noise, severity and response, or nothing if the first two cannot be told apart."""
    person, people = pd.factorize(ratings["person"])
    ratings = ratings.assign(person=person, within=_within(ratings))
    plain, context = (_fit(ratings[ratings["side"] == side], len(people)) for side in (-0.5, 0.5))
    explained, degrees = plain.explained + context.explained, plain.degrees + context.degrees
    left = len(ratings) - ratings["cell"].nunique() - degrees
    alike = _Fit.of(plain.normal + context.normal, plain.totals + context.totals)
    if min(left, alike.degrees) < LEAST_DEGREES:
        return {}
    noise = _spread((ratings["within"] ** 2).sum() - explained, left, 0, left, len(ratings))
    # What is gained by giving each person a severity for each arm, and not one for both.
    uneven, weight = (context.normal - plain.normal) / 2, np.trace(alike.normal)
    mimicked = np.sum(uneven @ alike.inverse * uneven)
    gained = degrees - alike.degrees
    response = _spread(
        explained - alike.explained,
        gained,
        gained * _variance(noise),
        weight / 4 - mimicked,
        int(np.sum(plain.normal.diagonal() * context.normal.diagonal() > 0)),
        "too few people rated in both arms",
    )
    others = alike.degrees * _variance(noise) + mimicked * _variance(response)
    severity = _spread(alike.explained, alike.degrees, others, weight, len(people))
    return {"noise": noise, "severity": severity, "response": response}


def _fit(ratings: pd.DataFrame, people: int) -> _Fit:
    """Of one arm's ratings."""
    cell, cells = pd.factorize(ratings["cell"])
    shares = np.bincount(cell)[cell] ** -0.5
    met = sparse.csr_array((shares, (cell, ratings["person"])), (len(cells), people))
    loads = np.bincount(ratings["person"], minlength=people)
    totals = np.bincount(ratings["person"], ratings["within"], people).astype(float)
    return _Fit.of(np.diag(loads) - (met.T @ met).toarray(), totals)


def _of_comments(ratings: pd.DataFrame, found: Mapping[str, Estimate]) -> Estimate:
    """The spread of comments' shifts, beyond what their few raters' noise and habits give."""
    ratings = ratings[ratings.groupby("row")["side"].transform("nunique") == len(ARMS)]
    row, rows = pd.factorize(ratings["row"])
    if found["noise"].value is None:
        return found["noise"]
    if len(rows) <= LEAST_DEGREES:
        return Estimate.undefined("too few comments were rated in both arms")
    # Unknown people, and those who could not be compared, count as new at each rating.
    is_known = (ratings["person"] >= 0) & (found["severity"].value is not None)
    person, _ = pd.factorize(np.where(is_known, ratings["person"], -1 - np.arange(len(ratings))))
    weights = (2 * ratings["side"] / ratings.groupby("cell")["row"].transform("size")).to_numpy()

    n, noise = len(rows), _variance(found["noise"])
    squares = np.bincount(row, weights * ratings["value"]).var() * n
    others, lumps = noise * (weights**2).sum() * (1 - 1 / n), 0.0
    for name, each in (("severity", weights), ("response", np.abs(weights) / 2)):
        if variance := _variance(found[name]):
            parts = sparse.csr_array((each, (row, person)))
            products, mean = parts.T @ parts, parts.sum(axis=0) / n**0.5
            others += variance * (products.trace() - mean @ mean)
            centred = (products.data**2).sum() - 2 * mean @ (products @ mean) + (mean @ mean) ** 2
            lumps += variance**2 * centred
    # Comments that share their raters move together, which costs degrees of freedom.
    degrees = 1 / (1 / (n - 1) + (lumps / squares**2 if squares else 0))
    return _spread(squares, degrees, others, n - 1, n, "too few people shared its comments")


def _within(ratings: pd.DataFrame) -> pd.Series:
    """Each rating, less the mean of its comment in its arm."""
    return ratings["value"] - ratings.groupby("cell")["value"].transform("mean")


def _spread(
    squares: float, degrees: float, others: float, weight: float, n: int, too_few: str = ""
) -> Estimate:
    """σ, where `squares` is expected to be `others` + `weight` σ²."""
    if degrees < LEAST_DEGREES:
        return Estimate.undefined(too_few)
    scales = (1, degrees / chdtri(degrees, 0.025), degrees / chdtri(degrees, 0.975))
    value, low, high = (float(max(squares * scale - others, 0) / weight) ** 0.5 for scale in scales)
    return Estimate(value, low, high, int(n))


def _variance(spread: Estimate) -> float:
    return (spread.value or 0) ** 2
