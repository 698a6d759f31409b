"""Choosing runs, folds, subsets and metrics."""

from collections.abc import Sequence

import streamlit as st

from cctk.services.results import caveats, evaluation
from cctk.services.results.evaluation import ALL, SUBSETS
from cctk.services.runs import Run
from cctk.services.scoring import models
from cctk.services.scoring.models import SavedModel
from cctk.stats.metrics import METRICS

MAX_RUNS = 8


def pick_run(runs: Sequence[Run], label: str, key: str, index: int = 0) -> Run:
    by_pk = {run.pk: run for run in runs}
    key = f"{key} {runs[0].study.pk}"
    return by_pk[st.selectbox(label, by_pk, index, format_func=lambda pk: by_pk[pk].name, key=key)]


def pick_runs(runs: Sequence[Run], default: Sequence[Run], label: str, key: str) -> list[Run]:
    by_pk = {run.pk: run for run in runs}
    chosen = st.multiselect(
        label,
        by_pk,
        [run.pk for run in default],
        format_func=lambda pk: by_pk[pk].name,
        max_selections=MAX_RUNS,
        # Until the viewer chooses, a run that finishes meanwhile should join the default.
        key=f"{key} {runs[0].study.pk} {len(default)}",
    )
    return [by_pk[pk] for pk in chosen]


def pick_fold(runs: Sequence[Run], key: str) -> int:
    """One of the folds that all these runs have finished."""
    folds = set.intersection(*({done.fold for done in run.folds} for run in runs))
    explained = "Each fold trains its own model, on its own split."
    return st.selectbox("Fold", sorted(folds) or [1], key=key, help=explained, width=110)


def pick_model(runs: Sequence[Run], key: str) -> SavedModel:
    with st.container(horizontal=True):
        run = pick_run(runs, "Run", key)
        return models.of(run, pick_fold([run], f"{key} fold"))


def pick_subset(key: str) -> str:
    chosen = st.segmented_control(
        "Test comments",
        SUBSETS,
        default=ALL,
        required=True,
        format_func=lambda name: SUBSETS[name].title,
        key=f"{key} subset",
    )
    return chosen or ALL


def pick_metric(key: str, default: str = "roc_auc") -> str:
    return st.selectbox(
        "Metric", METRICS, list(METRICS).index(default), metric_title, f"{key} metric", width=200
    )


def metric_title(name: str) -> str:
    return METRICS[name].title


def explain_subset(run: Run, subset: str) -> None:
    """The class counts, and how to read figures on switched comments."""
    note = caveats.on_switched([run]) if subset == "switched" else ""
    st.caption(note or f"{evaluation.summary(run)[subset].counts_text}.")
