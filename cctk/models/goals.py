"""What a run can predict. A run names its goal in `RunConfig.target`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    name: str
    title: str
    truth: str
    """What a model is fitted to, in words."""
    column: str
    """The examples' column that holds the truth, with `{arm}` for the arm that it is from."""
    needs: str
    """What a study must have for it, in words."""
    is_toxicity: bool = True
    is_share: bool = False
    """Its truth is a share of ratings, so training leaves out comments with an unsure one."""
    has_levels: bool = False
    stop_on: str = "roc_auc"
    """What picks a network's best epoch, unless the run says otherwise."""
    ranked_by: str = "roc_auc"
    """The metric that orders its runs."""


BINARY = Goal("binary", "Binary labels", "binary label", "label_{arm}", "labels")
PROBABILITY = Goal(
    "probability",
    "Probability labels",
    "share of toxic ratings",
    "toxic_{arm}",
    "ratings without an unsure one",
    is_share=True,
    stop_on="mse",
)
LEVEL = Goal("level", "Levels", "level", "level_{arm}", "levels", has_levels=True, ranked_by="cem")
SHIFT = Goal("shift", "Shifts", "shift", "shift", "ratings in both arms", is_toxicity=False)
"""The score with context less the score without, which models learn as (shift + 1) / 2."""

TOXICITY_GOALS = (BINARY, PROBABILITY, LEVEL)
GOALS = {goal.name: goal for goal in (*TOXICITY_GOALS, SHIFT)}
