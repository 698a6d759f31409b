"""What a reader must know about runs' figures, on a page, in the report or on a model card."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from cctk.findings.document import Note
from cctk.schemes.scheme import NO_CONTEXT
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import has_switches, summary
from cctk.services.runs.runs import Run
from cctk.training.options import describe_lessons

METHOD = (
    "Each figure is a mean over folds, which are random 60/20/20 splits. Its 95% interval is "
    "Nadeau and Bengio's, which allows for the folds' overlap, cut to the metric's range. A fold "
    "in which a metric is undefined is left out. Folds that happen to be equal give an interval of "
    "no width, which is not certainty. n and the class counts are the test comments of one fold, "
    "on average. A tuned threshold is the one with the highest F1 on the fold's validation "
    "comments. Any other figure flags a comment at or above 0.5."
)
IN_BRIEF = (
    "Means over folds [95% interval], less undefined folds. A tuned threshold has the highest F1 "
    "on the fold's validation comments; the others are at 0.5."
)
LEVELS_METHOD = (
    "CEM is 1 for perfect levels, and a mistake costs more the more gold comments lie between the "
    "two levels. RBP rewards putting the most toxic comments first. MAE is the mean distance in "
    "codes, so lower is better."
)
_MARKS = {
    "@N": "@N was trained on labels given without context.",
    "@C": "@C was trained on labels given with context.",
    "ca-": "A model named ca- also reads the parent.",
    "+ extra": "A run marked + extra also learned from other studies or teachers.",
}


def notes(runs: Sequence[Run]) -> list[str]:
    """What to know before comparing these runs."""
    said = []
    if comparable.are_mixed(runs):
        main = comparable.set_name(comparable.sets(runs)[0][0])
        said.append(
            "These runs were made on different data or splits. Each is marked with its set, and "
            f"runs of different sets are not comparable. The best run is chosen from {main}."
        )
    if any(run.judged_on == NO_CONTEXT for run in runs):
        said.append("Runs made while the study had no context labels use no-context labels.")
    return said


def lessons(runs: Sequence[Run], *, named: bool) -> list[str]:
    """What else these runs learned from. Only what no visitor reads may be `named`."""
    learners = defaultdict(list)
    for run in runs:
        taught = [config for config in run.configs if config.lessons]
        name = f"{run.plain_name}, through its members," if run.members else run.plain_name
        for what in dict.fromkeys(describe_lessons(config, named=named) for config in taught):
            learners[what].append(name)
    said = [f"{' and '.join(names)} also learned from {what}" for what, names in learners.items()]
    if said:
        said[-1] += " Such a run is no test of which arm's labels are better to learn from."
    return said


def legend(runs: Sequence[Run]) -> str:
    return marks_in(run.name for run in runs)


def marks_in(names: Iterable[str]) -> str:
    """What the marks in these short names mean. It goes wherever such a name is shown."""
    listed = " ".join(["", *names])
    return " ".join(meaning for mark, meaning in _MARKS.items() if f" {mark}" in listed)


def about_subset(runs: Sequence[Run], subset: str) -> list[Note]:
    """The first run's class counts or, for switched comments, how to read figures on them."""
    said = on_switched(runs) if subset == "switched" else f"{summary(runs[0])[subset].counts_text}."
    return [Note(said)] if said else []


def on_switched(runs: Sequence[Run]) -> str:
    """How to read figures on switched comments. Empty if these runs were tested on none."""
    tested = list(filter(has_switches, runs))
    if not tested:
        return ""
    measured = summary(comparable.contenders(tested)[0])["switched"]
    meaning = (
        "On switched comments the two arms' labels are opposites. A model that judges like people "
        "without context has a ROC AUC under 0.5 there, and one that reads context as people do "
        f"is above it. There are {measured.counts_text}"
    )
    if min(measured.toxic, measured.non_toxic) < 1:
        return f"{meaning}, too few of one class to tell."
    low, high = chance_range(measured.toxic, measured.non_toxic)
    return f"{meaning}, on which random predictions give about {low:.2f} to {high:.2f} in a fold."


def chance_range(toxic: float, non_toxic: float) -> tuple[float, float]:
    """Where ROC AUC falls for 95% of random predictions, by the variance of Mann-Whitney U."""
    half = 1.96 * math.sqrt((toxic + non_toxic + 1) / (12 * toxic * non_toxic))
    return max(0.5 - half, 0), min(0.5 + half, 1)
