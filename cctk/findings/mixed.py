"""The mixed model's odds ratio and variances."""

import math

import pandas as pd

from cctk.findings import robustness
from cctk.findings.document import Blocks, Caution, Lead, Note, Table
from cctk.services.background import mixed_model
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.stats.mixed import MixedModel
from cctk.wording import count, side_of_zero, stated

METHOD = (
    "The mixed model is a logistic regression of each rating being toxic on its arm, with random "
    "intercepts for the comment, the comment within an arm, and the annotator where known. It is "
    "fitted to the comments rated in both arms by GPBoost (Sigrist, 2023), with Laplace's "
    "approximation and Wald intervals."
)

_IMPLAUSIBLE_VARIANCE = 15  # The CAT data's comments have 6.7.
_VARIANCES = {
    "comment": "Variance between comments",
    "comment_in_arm": "Variance of a comment between arms",
    "annotator": "Variance between annotators",
}


def blocks(selected: Selected, model: MixedModel) -> Blocks:
    log_ratio = model.log_odds_ratio
    if log_ratio.value is None:
        yield Lead(f"The mixed model's odds ratio is {stated(log_ratio)}.")
        return
    ratio, side = odds_ratio(model), side_of_zero(log_ratio) or 0
    verdict = {1: "higher", 0: "not clearly different", -1: "lower"}[side]
    yield Lead(
        f"In the mixed model, the odds of a toxic rating are {verdict} with context: the odds "
        f"ratio is {stated(ratio)}."
    )
    suffix = ""
    if model.ignores_annotators:
        suffix = " (interval ignores annotators)"
        yield Caution(
            "Annotators are unknown or too few, so the odds ratio's interval ignores that one "
            "group may simply be harsher."
        )
    if any((each.value or 0) > _IMPLAUSIBLE_VARIANCE for each in model.variances.values()):
        suffix += " (the fit is doubtful)"
        yield Caution(
            "A variance this large usually means that the model's approximation has failed, as it "
            "does with rare toxic ratings and few ratings a comment. Rely on the shift instead."
        )
    if selected.by_one_arm:
        suffix += " (biased by regression to the mean)"
    if model.people_in_both:
        yield Caution(
            f"{count(model.people_in_both, 'annotator')} rated in both arms. The model takes "
            "context to move everyone alike, so its interval is too narrow if it moves some more "
            "than others. The shift's interval allows for that."
        )
    doubts = [
        f"{each} The model has the same ratings." for each in robustness.shift_doubts(selected)
    ]
    yield from map(Caution, doubts)
    found = {f"Odds ratio{suffix}": ratio, f"Log odds ratio{suffix}": log_ratio}
    found |= {_VARIANCES[name]: each for name, each in model.variances.items()}
    rows = [(name, each.text(), each.n) for name, each in found.items()]
    note = (
        "The odds ratio is for a given comment and person, so it is further from 1 than the ratio "
        "of the raw odds. Its n counts ratings. Variances are in log odds, and their n counts "
        "comments, comments in an arm, and known annotators."
    )
    frame = pd.DataFrame(rows, columns=["Statistic", "Value", "n"])
    yield Table("The mixed model", frame, " ".join([note, *doubts]))


def if_fitted(selected: Selected) -> Blocks:
    """What a job has found on these very ratings, if one has."""
    if model := mixed_model.fitted(selected):
        yield from blocks(selected, model)
        yield Note(METHOD)


def odds_ratio(model: MixedModel) -> Estimate:
    found = model.log_odds_ratio
    numbers = (found.value, found.low, found.high)
    value, low, high = (None if each is None else math.exp(each) for each in numbers)
    return Estimate(value, low, high, found.n, found.reason)
