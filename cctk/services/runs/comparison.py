"""Paired differences between runs, and the three questions that they answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.models.goals import BINARY, PROBABILITY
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


def compare(run: Run, baseline: Run, metric: str = "roc_auc", subset: str = ALL) -> Comparison:
    if run.pk == baseline.pk:
        raise InputError(f"That compares {run.plain_name} with itself. Choose two different runs.")
    comparable.require_comparable(run, baseline)
    first, second = (evaluate(each).tests(SUBSETS[subset]) for each in (run, baseline))
    difference = ALL_METRICS[metric].difference(first, second)
    return Comparison(run, baseline, metric, subset, difference)


@dataclass(frozen=True)
class Question:
    text: str
    subject: str
    """What a run has and its baseline lacks."""
    needs: str
    """What to train, for it to have an answer."""
    baseline: Callable[[RunConfig], RunConfig | None]
    """The same configuration without the subject, or None if it has none to take away."""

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
                    recipe = replace(config, folds=0, seed=0, lessons=())
                    found.setdefault(recipe, (run, by_config[wanted]))
        return list(found.values())

    def answers(
        self, runs: Sequence[Run], metric: str | None = None, subset: str = ALL
    ) -> list[Comparison]:
        """By default each pair is compared by the metric that ranks its runs."""
        return [
            compare(run, baseline, metric or run.config.goal.ranked_by, subset)
            for run, baseline in self.pairs(runs)
        ]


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
    """A run with lessons has learned from more than one arm's labels, so it has no baseline."""
    is_clean = config.labels == CONTEXT and not config.lessons
    return replace(config, labels=NO_CONTEXT) if is_clean else None


def _without_soft_labels(config: RunConfig) -> RunConfig | None:
    if config.goal is not PROBABILITY:
        return None
    return replace(config, target=BINARY.name, loss=RunConfig.loss, output=RunConfig.output)


PARENT = Question(
    "Does context help?",
    "reading the parent",
    "one model that reads the parent and the same model that does not",
    _without_parent,
)
LABELS = Question(
    "Do context labels help?",
    "labels given with context",
    "one model on each arm's labels, and on nothing else",
    _without_context_labels,
)
SOFT_LABELS = Question(
    "Do soft labels help?",
    "soft labels",
    "one model on binary labels and on probability labels",
    _without_soft_labels,
)
QUESTIONS = (PARENT, LABELS, SOFT_LABELS)
