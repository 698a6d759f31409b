"""Paired differences between runs, and the three questions that they answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cctk.errors import ConflictError, InputError
from cctk.models import registry
from cctk.models.config import BINARY, PROBABILITY, RunConfig
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import ALL, SUBSETS, evaluate
from cctk.services.runs.runs import Run
from cctk.stats.fold_means import FoldMean
from cctk.stats.metrics import ALL_METRICS


@dataclass(frozen=True)
class Comparison:
    run: Run
    baseline: Run
    metric: str
    subset: str
    difference: FoldMean
    """The run less the baseline."""

    @property
    def verdict(self) -> str:
        """`better`, `worse`, or `unclear` where the interval holds 0 or there is none."""
        low, high = self.difference.low, self.difference.high
        if low is None or high is None or low <= 0 <= high:
            return "unclear"
        return "better" if (low > 0) != ALL_METRICS[self.metric].lower_is_better else "worse"

    @property
    def sentence(self) -> str:
        found, run, baseline = self.difference, self.run.name, self.baseline.name
        what = f"{ALL_METRICS[self.metric].title} on {SUBSETS[self.subset].title.lower()} comments"
        if found.value is None:
            return f"{run} and {baseline} cannot be compared by {what}: {found.reason}."
        if found.low is None:
            return (
                f"{run} and {baseline} differ by {found.value:+z.3f} in {what} ({found.basis}). "
                f"That may be chance, and has no interval: {found.reason}."
            )
        spread = f"95% interval {found.low:+z.3f} to {found.high:+z.3f}"
        narrow = " The folds are equal, so the interval is too narrow." if found.folds_alike else ""
        claims = {"unclear": "not clearly different from"}
        claim = claims.get(self.verdict, f"{self.verdict} than")
        return (
            f"{run} is {claim} {baseline}: {what} differs by {found.value:+z.3f} ({spread}; "
            f"{found.basis}).{narrow}"
        )


def compare(run: Run, baseline: Run, metric: str = "roc_auc", subset: str = ALL) -> Comparison:
    if run.pk == baseline.pk:
        raise InputError(f"That compares {run.name} with itself. Choose two different runs.")
    if not run.comparable_with(baseline):
        raise ConflictError(
            f"{run.name} and {baseline.name} are not comparable: they were made on different data "
            "or splits. Train both again, with the same seed and number of folds."
        )
    first, second = (evaluate(each).tests(SUBSETS[subset]) for each in (run, baseline))
    difference = ALL_METRICS[metric].difference(first, second)
    return Comparison(run, baseline, metric, subset, difference)


@dataclass(frozen=True)
class Question:
    text: str
    needs: str
    """What to train, for it to have an answer."""
    baseline: Callable[[RunConfig], RunConfig | None]
    """The same configuration without the thing in question, if it has that thing."""

    def pairs(self, runs: Sequence[Run]) -> list[tuple[Run, Run]]:
        """Each finished run that has a finished, comparable baseline, the main set's first.

        A pair that was trained again, on whatever seed, folds or data, is no new evidence. It
        counts once.
        """
        found: dict[RunConfig, tuple[Run, Run]] = {}
        for peers in comparable.sets(run for run in runs if run.status == "done"):
            by_config = {run.config: run for run in sorted(peers, key=lambda run: run.pk)}
            for config, run in by_config.items():
                wanted = self.baseline(config)
                if wanted in by_config:
                    found.setdefault(replace(config, folds=0, seed=0), (run, by_config[wanted]))
        return list(found.values())

    def answers(
        self, runs: Sequence[Run], metric: str | None = None, subset: str = ALL
    ) -> list[Comparison]:
        """By default each pair is compared by the metric that ranks its runs."""
        return [
            compare(run, baseline, metric or comparable.ranked_by(run), subset)
            for run, baseline in self.pairs(runs)
        ]

    def sentence(self, answers: Sequence[Comparison]) -> str:
        if not answers:
            return f"{self.text} To find out, train {self.needs}. Only finished runs count."
        judged = [answer for answer in answers if answer.difference.low is not None]
        if not judged:
            return f"{self.text} These runs cannot tell. {answers[0].sentence}"
        if len(judged) == 1:
            short = {"better": "Yes.", "worse": "No.", "unclear": "These data do not show it."}
            said = f"{short[judged[0].verdict]} {judged[0].sentence}"
        else:
            count = [answer.verdict for answer in judged].count
            said = (
                f"Of {len(judged)} pairs of runs, {count('better')} did clearly better, "
                f"{count('worse')} clearly worse, and {count('unclear')} showed no clear "
                "difference. The pairs share their comments, and nothing corrects for their number."
            )
        if unjudged := len(answers) - len(judged):
            said += f" Pairs with no interval, which are not counted: {unjudged}."
        return f"{self.text} {said}"


def opening_pair(runs: Sequence[Run]) -> tuple[Run, Run] | None:
    """Two runs worth comparing: the best two of the first set that has two, if any has."""
    for peers in comparable.sets(runs):
        if len(peers) > 1:
            best, second, *_ = comparable.best_first(peers)
            return best, second
    return None


def _without_parent(config: RunConfig) -> RunConfig | None:
    twin = registry.twin_of(config.model)
    return replace(config, model=twin, thread=False) if twin else None


def _without_context_labels(config: RunConfig) -> RunConfig | None:
    return replace(config, labels=NO_CONTEXT) if config.labels == CONTEXT else None


def _without_soft_labels(config: RunConfig) -> RunConfig | None:
    if config.target != PROBABILITY:
        return None
    return replace(config, target=BINARY, loss=RunConfig.loss, output=RunConfig.output)


PARENT = Question(
    "Does context help?",
    "a context-aware model and its plain twin, such as ca-embed and embed",
    _without_parent,
)
LABELS = Question(
    "Do context labels help?", "one model on each arm's labels", _without_context_labels
)
SOFT_LABELS = Question(
    "Do soft labels help?",
    "one model with the binary target and with the probability target",
    _without_soft_labels,
)
QUESTIONS = (PARENT, LABELS, SOFT_LABELS)
