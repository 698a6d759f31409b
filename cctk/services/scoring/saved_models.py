"""One fold's saved model of a run, with the threshold at which it flags a comment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cctk.errors import ConflictError
from cctk.models import registry
from cctk.models.scorer import load_model
from cctk.services.runs import runs
from cctk.services.runs.evaluation import evaluate
from cctk.services.runs.runs import Run
from cctk.stats.metrics import THRESHOLD

SAMPLE_WARNING = (
    "Models of the sample study learned from a few hundred model-written comments with simulated "
    "ratings. Their predictions mean nothing about real comments."
)

_CHUNK = 256


@dataclass(frozen=True)
class SavedModel:
    run: Run
    fold: int
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.run.name}, fold {self.fold}"

    @property
    def plain_name(self) -> str:
        return f"{self.run.plain_name}, fold {self.fold}"

    @property
    def reads_parent(self) -> bool:
        return registry.entry(self.run.config.model).reads_parent

    @property
    def gives_levels(self) -> bool:
        return self.run.config.goal.has_levels

    @property
    def threshold(self) -> float:
        return THRESHOLD if self.gives_levels else evaluate(self.run).tuned[self.fold]

    @property
    def threshold_basis(self) -> str:
        return "where its level turns toxic" if self.gives_levels else "tuned for F1 on validation"

    def level_name(self, level: int) -> str:
        return f"{level}, {self.run.study.scheme.code(level).name}"

    def predict_here(
        self,
        texts: Sequence[str],
        parents: Sequence[str],
        report: Callable[[float, str], None] = lambda fraction, stage: None,
        *,
        levels: bool = False,
    ) -> list[float]:
        """Probabilities or levels, in this process. For commands and jobs, not the server."""
        report(0.0, "Loading the model")
        loaded = load_model(self.folder)
        predict = loaded.levels if levels else loaded.score_many
        answers: list[float] = []
        for start in range(0, len(texts), _CHUNK):
            report(start / len(texts), f"Scored {start:,} of {len(texts):,} comments")
            chunk = slice(start, start + _CHUNK)
            answers += predict(texts[chunk], parents[chunk])
        return answers


def can_predict(run: Run) -> bool:
    """Whether it predicts new comments' toxicity on this machine and with no outside server."""
    return run.scores_text and run.config.goal.is_toxicity


def of(run: Run, fold: int | None = None) -> SavedModel:
    """By default the first fold's: choosing the best by its test figures would flatter it."""
    if not run.config.goal.is_toxicity:
        raise ConflictError(
            f"Run {run.plain_name} predicts the shift, not toxicity. Choose another."
        )
    if fold is None:
        fold = run.folds[0].fold if run.folds else 1
    return SavedModel(run, fold, runs.saved_model(run, fold))
