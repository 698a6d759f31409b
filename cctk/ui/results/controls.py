"""Choosing runs, folds, subsets and metrics."""

from collections.abc import Sequence

import streamlit as st

from cctk.formats.import_options import Pairs
from cctk.services.runs import evaluation
from cctk.services.runs.evaluation import ALL, SUBSETS
from cctk.services.runs.runs import Run
from cctk.services.scoring import saved_models
from cctk.services.scoring.saved_models import SavedModel
from cctk.stats.metrics import ALL_METRICS, METRICS
from cctk.ui import choices
from cctk.ui.text import plain

MAX_RUNS = 8


def pick_run(
    runs: Sequence[Run],
    label: str,
    key: str,
    default: Run | None = None,
    *,
    follows_default: bool = False,
) -> Run:
    """With `follows_default`, a new default is taken up until the viewer has chosen."""
    by_pk, first = {run.pk: run for run in runs}, (default or runs[0]).pk
    pk = choices.kept(
        st.selectbox,
        label,
        list(by_pk),
        key=key,
        default=first,
        version=first if follows_default else None,
        format_func=lambda pk: by_pk[pk].plain_name,
    )
    return by_pk[pk]


def pick_runs(runs: Sequence[Run], default: Sequence[Run], label: str, key: str) -> list[Run]:
    by_pk = {run.pk: run for run in runs}
    chosen = choices.kept(
        st.multiselect,
        label,
        list(by_pk),
        key=key,
        default=[run.pk for run in default],
        # Until the viewer chooses, a run that finishes meanwhile should join the default.
        version=len(default),
        format_func=lambda pk: by_pk[pk].plain_name,
        max_selections=MAX_RUNS,
        wrap=True,
    )
    return [by_pk[pk] for pk in chosen]


def pick_fold(runs: Sequence[Run], key: str) -> int:
    """One of the folds that all these runs have finished."""
    shared = set.intersection(*({done.fold for done in run.folds} for run in runs))
    folds = sorted(shared) or [1]
    explained = "Each fold trains its own model, on its own split."
    fold: int = choices.kept(
        st.selectbox, "Fold", folds, key=key, default=folds[0], help=explained, width=110
    )
    return fold


def pick_model(runs: Sequence[Run], key: str) -> SavedModel:
    """A run and one of its folds. The choice holds even when a better run finishes."""
    earlier = choices.recall(key, None)
    with st.container(horizontal=True):
        run = pick_run(runs, "Run", key)
        fold = pick_fold([run], f"{key}_fold")
    choices.remember(key, run.pk)
    with st.container():
        if isinstance(earlier, int) and earlier not in {each.pk for each in runs}:
            st.warning(plain(f"Run #{earlier} is no longer there. This is {run.plain_name}."))
    return saved_models.of(run, fold)


def pick_subset(runs: Sequence[Run], key: str) -> str:
    subsets = evaluation.subsets_of(runs)
    if subsets == [ALL]:
        return ALL
    chosen = choices.kept(
        st.segmented_control,
        "Test comments",
        subsets,
        key=f"{key}_subset",
        default=ALL,
        required=True,
        format_func=lambda name: SUBSETS[name].title,
    )
    return chosen or ALL


def pick_metric(runs: Sequence[Run], key: str, default: str) -> str:
    """The measures of levels are offered where all these runs have them."""
    all_graded = all(run.config.goal.has_levels for run in runs)
    offered = list(ALL_METRICS if all_graded else METRICS)
    chosen: str = choices.kept(
        st.selectbox,
        "Metric",
        offered,
        key=f"{key}_metric",
        default=default if default in offered else "roc_auc",
        format_func=metric_title,
        width=200,
    )
    return chosen


def ask_columns(key: str) -> Pairs:
    """Which of a file's columns hold the comment and the parent, where their names do not say."""
    named = {
        role: choices.kept(
            st.text_input,
            f"{title} column",
            key=f"{key}_{role}",
            default="",
            placeholder="Found by its name",
        )
        for role, title in {"text": "Comment", "parent": "Parent"}.items()
    }
    return tuple((role, name) for role, name in named.items() if name.strip())


def metric_title(name: str) -> str:
    return ALL_METRICS[name].title
