"""A logistic mixed model of each rating being toxic, fitted by GPBoost.

F. Sigrist, Latent Gaussian Model Boosting, IEEE TPAMI, 2023. The arm is the fixed effect. Comments,
comments within an arm, and annotators where they are known have random intercepts.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy

from cctk.schemes.scheme import ARMS, Arm, Scheme
from cctk.stats.between import NOT_IN_BOTH
from cctk.stats.estimate import Estimate, Z
from cctk.stats.labels import Floats, toxic_columns
from cctk.stats.rated import Integers, RatedArm

MOST_EXACT = 2000
"""Past this many annotators, an exact factorisation is slower than GPBoost's iterative methods."""

_STARTS = {"comment": 4.0, "comment_in_arm": 0.3, "annotator": 0.3}
_PROBES = 5  # For the iterative methods. On so many ratings, more change only the third decimal.
_NEAR_ZERO = 0.005


@dataclass(frozen=True)
class MixedModel:
    log_odds_ratio: Estimate
    """Of a toxic rating with context against without, for a given comment and person."""
    variances: dict[str, Estimate] = field(default_factory=dict)
    """In log odds: `comment`, `comment_in_arm`, and `annotator` if the model has them."""
    ignores_annotators: bool = False
    """Whether the interval leaves out differences between some or all of the people."""
    people_in_both: int = 0

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "MixedModel":
        """The reverse of `asdict`."""
        variances = {name: Estimate(**each) for name, each in fields["variances"].items()}
        ratio = Estimate(**fields["log_odds_ratio"])
        return cls(**{**fields, "log_odds_ratio": ratio, "variances": variances})

    def to_json(self) -> dict[str, Any]:
        return {
            "log_odds_ratio": self.log_odds_ratio.to_json(),
            "variances": {name: each.to_json() for name, each in self.variances.items()},
            "odds_ratio_ignores_annotators": self.ignores_annotators,
        }


def table(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> Integers:
    """The ratings of the comments rated in both arms, as `toxic, context, comment, annotator`.

    Annotators are numbered afresh, and are −1 where unknown.
    """
    both, parts = np.logical_and.reduce([arms[arm].sizes > 0 for arm in ARMS]), []
    for context, arm in enumerate(ARMS):
        rated = arms[arm].only(both)
        toxic, in_arm = toxic_columns(scheme)[rated.columns], np.full(len(rated.rows), context)
        parts.append(np.column_stack([toxic, in_arm, rated.rows, rated.annotators]))
    ratings = np.vstack(parts).astype(np.int64)
    people = pd.Series(ratings[:, 3])
    ratings[:, 3] = pd.factorize(people.where(people >= 0))[0]
    return ratings


def fit(ratings: Integers) -> MixedModel:
    """From a `table`. Call it through `mixed_process`, which keeps GPBoost apart from torch."""
    (toxic, context, comment, person), n = ratings.T, len(ratings)
    if reason := _why_undefined(toxic, context, comment):
        return MixedModel(Estimate.undefined(reason, n))
    groups = {"comment": comment, "comment_in_arm": 2 * comment + context}
    people = [set(person[(context == arm) & (person >= 0)].tolist()) for arm in (0, 1)]
    # With one person in each arm, their difference and the arm's effect are the same thing.
    if len(people[0] | people[1]) > 2:
        # Each rating by an unknown annotator is taken to be another person's.
        groups["annotator"] = np.where(person >= 0, person, n + np.arange(n))

    import gpboost

    is_exact = len(people[0] | people[1]) <= MOST_EXACT
    model = gpboost.GPModel(
        likelihood="bernoulli_logit",
        group_data=np.column_stack(list(groups.values())),
        matrix_inversion_method="cholesky" if is_exact else "iterative",
        num_parallel_threads=1,  # Annotators come first, and sums in one order repeat exactly.
    )
    fixed, starts = np.column_stack([np.ones(n), context]), [_STARTS[name] for name in groups]
    options = {"init_cov_pars": np.array(starts), "num_rand_vec_trace": _PROBES}
    model.fit(toxic.astype(float), fixed, options)
    value = float(model.get_coef(format_pandas=False)[1])
    if is_exact:
        error = float(model.get_coef(std_err=True, format_pandas=False)[1, 1])
    else:
        error = _standard_error(model, fixed, list(groups.values()))
    if not np.isfinite([value, error]).all():
        return MixedModel(Estimate.undefined("the fit did not settle on these ratings", n))
    variances = model.get_cov_pars(std_err=True, format_pandas=False).T.tolist()
    sizes = {name: len(np.unique(levels)) for name, levels in groups.items()}
    sizes["annotator"] = len(people[0] | people[1])
    return MixedModel(
        Estimate(value, value - Z * error, value + Z * error, n),
        {
            name: _variance(value, error, sizes[name])
            for name, (value, error) in zip(groups, variances, strict=True)
        },
        "annotator" not in groups or bool((person < 0).any()),
        len(people[0] & people[1]),
    )


def _standard_error(model: Any, fixed: Floats, groups: list[Integers]) -> float:
    """Of the arm's effect, by Henderson's equations. GPBoost's iterative one is a tenth too low."""
    effects = np.asarray(model.predict_training_data_random_effects()).sum(axis=1)
    chances = scipy.special.expit(fixed @ model.get_coef(format_pandas=False) + effects)
    cells = [(np.arange(len(fixed)), pd.factorize(group)[0]) for group in groups]
    parts = [scipy.sparse.csr_array((np.ones(len(fixed)), each)) for each in cells]
    design = scipy.sparse.hstack([scipy.sparse.csr_array(fixed), *parts], format="csr")
    precisions = [0, *1 / model.get_cov_pars(format_pandas=False)]
    prior = np.repeat(precisions, [2, *(part.shape[1] for part in parts)])
    information = design.T @ (scipy.sparse.diags_array(chances * (1 - chances)) @ design)
    information = (information + scipy.sparse.diags_array(prior)).tocsr()
    scale, unit = scipy.sparse.diags_array(1 / information.diagonal()), np.eye(1, len(prior), 1)[0]
    column, failed = scipy.sparse.linalg.cg(information, unit, M=scale, maxiter=5000)
    return np.nan if failed else float(np.sqrt(column[1]))


def _why_undefined(toxic: Integers, context: Integers, comment: Integers) -> str | None:
    if not len(toxic):
        return NOT_IN_BOTH
    if not np.bincount(2 * context + toxic, minlength=4).all():
        return "each arm needs both toxic and other ratings"
    if len(np.unique(comment)) < 2:
        return "only one comment"
    cell = 2 * comment + context
    said, sizes = np.bincount(cell, toxic), np.bincount(cell)
    if not ((said > 0) & (said < sizes)).any():
        return "it needs comments whose ratings in one arm differ"
    return None


def _variance(value: float, error: float, n: int) -> Estimate:
    """Wald's interval for its logarithm, which fails where the variance may well be 0."""
    if value < _NEAR_ZERO or not error < value:
        return Estimate(value, n=n, reason="it cannot be told from 0")
    factor = float(np.exp(Z * error / value))
    return Estimate(value, value / factor, value * factor, n)
