"""Which comments need context? A model of the shift, how good it is, and a ranking by it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cctk.errors import ConflictError, InputError
from cctk.models.config import RunConfig
from cctk.models.goals import SHIFT
from cctk.models.registry import ENTRIES, Entry
from cctk.models.saved import load_model
from cctk.schemes.scheme import ARMS
from cctk.services.background import jobs
from cctk.services.background.jobs import Claim, Job
from cctk.services.runs import run_queue, runs
from cctk.services.runs.runs import Run
from cctk.services.study import dataset
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint
from cctk.stats.fold_means import FoldMean, over_folds
from cctk.training.splits import TEST, TRAIN

MAX_RANKED = 10_000
JOB = "rank_by_shift"

_CHUNK = 512


@dataclass(frozen=True)
class Evaluation:
    """A shift model on its test comments, against always guessing the training mean."""

    model_error: FoldMean
    constant_error: FoldMean
    gain: FoldMean
    """The constant's mean squared error less the model's, fold by fold."""
    correlation: FoldMean
    tests: pd.DataFrame
    """`fold, comment_id, shift, predicted_shift`."""

    @property
    def beats_constant(self) -> bool:
        return self.gain.low is not None and self.gain.low > 0

    @property
    def finding(self) -> str:
        verdict = (
            "predicts the shift better than a constant"
            if self.beats_constant
            else "is no better than a constant, as far as this study can tell"
        )
        return f"The model {verdict}: its gain in mean squared error is {self.gain.text(4)}."

    @property
    def figures(self) -> dict[str, FoldMean]:
        return {
            "Mean squared error, model": self.model_error,
            "Mean squared error, constant": self.constant_error,
            "Gain over the constant": self.gain,
            "Correlation with the shift": self.correlation,
        }

    @property
    def table(self) -> pd.DataFrame:
        rows = [(name, mean.text(4), mean.basis) for name, mean in self.figures.items()]
        return pd.DataFrame(rows, columns=["Figure", "Value [95% interval]", "Based on"])

    def to_json(self) -> dict[str, Any]:
        names = ("model_error", "constant_error", "gain", "correlation")
        figures = {name: getattr(self, name).to_json() for name in names}
        return {"beats_constant": self.beats_constant, **figures}


def shift_runs(study: Study) -> list[Run]:
    return [run for run in runs.all_runs(study) if run.config.goal is SHIFT]


def models() -> list[Entry]:
    """The models that can learn the shift from a comment and its parent."""
    return [each for each in ENTRIES.values() if SHIFT in each.goals and each.reads_parent]


def start(study: Study, config: RunConfig, device: str = "auto", *, held: bool = False) -> Run:
    """A run of this model on the shift: one that was made on the same data, or else a new one."""
    config = replace(config, target=SHIFT.name)
    [plan] = run_queue.plans_for(study, [config], run_queue.examples(study))
    for run in shift_runs(study):
        same = (run.config, run.data_fingerprint) == (plan.config, plan.data_fingerprint)
        if same and run.status not in ("failed", "cancelled"):
            return run
    return run_queue.queue(study, [config], device, held=held)[0]


def evaluate(run: Run) -> Evaluation:
    plan, rows = run_queue.plan_of(run), runs.predictions(run)
    tests = rows[rows["part"] == TEST].assign(predicted_shift=2 * pd.col("prediction") - 1)
    model, constant, correlation, sizes = [], [], [], []
    for fold, test in tests.groupby("fold"):
        shift, predicted = test["shift"], test["predicted_shift"]
        usual = plan.examples.loc[plan.parts[fold] == TRAIN, "shift"].mean()
        model.append(((predicted - shift) ** 2).mean())
        constant.append(((usual - shift) ** 2).mean())
        varies = shift.nunique() > 1 and predicted.nunique() > 1
        correlation.append(predicted.corr(shift) if varies else np.nan)
        sizes.append(len(test))
    gains = [theirs - ours for theirs, ours in zip(constant, model, strict=True)]
    return Evaluation(
        over_folds(model, sizes, "no fold has finished", (0, 4)),
        over_folds(constant, sizes, "no fold has finished", (0, 4)),
        over_folds(gains, sizes, "no fold has finished"),
        over_folds(correlation, sizes, "the shift or its prediction never varies", (-1, 1)),
        tests[["fold", "comment_id", "shift", "predicted_shift"]],
    )


def unrated(study: Study) -> pd.DataFrame:
    """`comment_id, text, parent, title` of the comments with a text and no rating at all."""
    data = dataset.load(study)
    ratings = data.labels[[f"ratings_{arm}" for arm in ARMS]].sum(axis=1)
    return data.texts[(ratings == 0) & (data.texts["text"] != "")]


def check_rankable(among: Study, top: int) -> None:
    if not 1 <= top <= MAX_RANKED:
        raise InputError(f"Keep from 1 to {MAX_RANKED:,} comments, not {top:,}.")
    if unrated(among).empty:
        raise ConflictError(
            f'Every comment of "{among.name}" has ratings or lacks a text. Import the comments to '
            "rank as a study of their own, and rank among that."
        )


def queue_ranking(run: Run, among: Study, top: int, *, held: bool = False) -> int:
    """Queue a job whose result is for `ranking`, and return its key."""
    check_rankable(among, top)
    arguments = {"run": run.pk, "top": top, "comments": _version(among)}
    with among.db.write() as tx:
        runs.require_stored(tx, run)
        return jobs.add(tx, JOB, arguments, lane="training", study_pk=among.pk, held=held)


def latest_ranking(run: Run, among: Study, top: int) -> Job | None:
    return jobs.latest(among.workspace, JOB, among.pk, run=run.pk, top=top)


def is_current(ranking_job: Job, among: Study) -> bool:
    """Whether the same comments are unrated as when it was queued."""
    return bool(ranking_job.arguments.get("comments") == _version(among))


def rank(claim: Claim) -> list[tuple[str, float]]:
    """The ids and predicted shifts of the comments whose shift is largest, either way.

    A prediction is the mean of the folds' models.
    """
    run, comments = runs.get(claim.workspace, claim.arguments["run"]), unrated(claim.study)
    cache = claim.workspace.folder("cache")
    models = [
        load_model(runs.saved_model(run, done.fold), run.requested_device, cache)
        for done in run.folds
    ]
    shifts = pd.Series(0.0, comments["comment_id"])
    for start in range(0, len(comments), _CHUNK):
        claim.report(start / len(comments), f"Ranking {len(comments):,} comments")
        chunk = comments.iloc[start : start + _CHUNK]
        mean = np.mean([model.predict(chunk) for model in models], axis=0)
        shifts.iloc[start : start + _CHUNK] = 2 * mean - 1
    largest = shifts.sort_values(key=abs, ascending=False, kind="stable")
    return list(largest.iloc[: claim.arguments["top"]].items())


def ranking(among: Study, result: list[tuple[str, float]]) -> pd.DataFrame:
    """A finished job's comments, as a table that imports as a new study."""
    ranked = pd.DataFrame(result, columns=["comment_id", "predicted_shift"])
    return ranked.merge(dataset.load(among).texts, on="comment_id")


def _version(among: Study) -> str:
    return fingerprint(unrated(among)["comment_id"].tolist())
