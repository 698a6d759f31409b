"""The comments behind the figures: those that models get wrong, or judge unlike twins or people.

Commands write these tables to files, so their column names are fixed.
"""

from collections.abc import Sequence

import pandas as pd

from cctk.services.runs import probes
from cctk.services.runs.evaluation import evaluate
from cctk.services.runs.runs import Run
from cctk.services.study.studies import Study
from cctk.store.annotation import texts

LISTED = 200
LABEL_NAMES = {0: "non-toxic", 1: "toxic"}


def hardest(runs: Sequence[Run]) -> pd.DataFrame:
    """The test comments that more than half of these comparable runs get wrong, worst first.

    A run is wrong when it errs, at its tuned threshold, in most of the folds that test the comment.
    """
    each = pd.concat(map(_by_comment, runs))
    found = (
        each.assign(wrong=each["wrong"] > 0.5)
        .groupby("comment_id")
        .agg(
            label=("label", "first"),
            switch=("switch", "first"),
            wrong=("wrong", "sum"),
            runs=("wrong", "size"),
            prediction=("prediction", "mean"),
        )
    )
    found = found[2 * found["wrong"] > found["runs"]]
    found = found.assign(error=(found["prediction"] - found["label"]).abs())
    worst = found.sort_values(["wrong", "error"], ascending=False)
    titles = {"wrong": "Runs wrong", "runs": "Of runs", "prediction": "Mean prediction"}
    return _with_texts(runs[0].study, worst, titles)


def twins_differ(aware: Run, plain: Run) -> pd.DataFrame:
    """The test comments whose prediction differs most between two comparable runs."""
    other = evaluate(plain).test[["fold", "comment_id", "prediction"]]
    paired = evaluate(aware).test.merge(other, on=["fold", "comment_id"], suffixes=("", "_plain"))
    found = paired.groupby("comment_id").agg(
        label=("label", "first"),
        switch=("switch", "first"),
        aware=("prediction", "mean"),
        plain=("prediction_plain", "mean"),
    )
    found["difference"] = found["aware"] - found["plain"]
    largest = found.sort_values("difference", key=abs, ascending=False)
    titles = {"aware": "Prediction", "plain": "Baseline", "difference": "Difference"}
    return _with_texts(aware.study, largest, titles)


def parting(run: Run) -> pd.DataFrame:
    """The test comments on which a probed run's shift is furthest from people's."""
    found = probes.of(run).comments.dropna()
    widest = (found["shift"] - found["model_shift"]).abs().sort_values(ascending=False).index
    titles = {"shift": "People's shift", "model_shift": "Model's shift"}
    return _with_texts(run.study, found.loc[widest], titles)


def _by_comment(run: Run) -> pd.DataFrame:
    evaluation = evaluate(run)
    rows = evaluation.test
    wrong = (rows["prediction"] >= rows["fold"].map(evaluation.tuned)) != (rows["label"] == 1)
    merged = {"label": "first", "switch": "first", "prediction": "mean", "wrong": "mean"}
    return rows.assign(wrong=wrong).groupby("comment_id", sort=False).agg(merged)


def _with_texts(study: Study, found: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    listed = found.head(LISTED)
    with study.db.read() as tx:
        rows = texts.with_ids(tx, study.pk, listed.index.tolist())
    said = [(row["comment_id"], row["text"], row["parent"] or "") for row in rows]
    by_id = pd.DataFrame(said, columns=["comment_id", "text", "parent"], dtype="str")
    table = listed.join(by_id.set_index("comment_id")).reset_index()
    leading = {"text": "Comment", "parent": "Parent"}
    if "label" in table:
        table["label"] = table["label"].map(LABEL_NAMES)
        leading |= {"label": "Label", "switch": "Switch"}
    columns = leading | titles | {"comment_id": "Id"}
    return table[list(columns)].rename(columns=columns)
