"""Choosing runs, folds, subsets and metrics, and what to do while there is no run to choose."""

from collections.abc import Callable, Iterable, Sequence

import streamlit as st

from cctk.formats.import_options import Pairs
from cctk.services.runs import comparable, evaluation
from cctk.services.runs.comparable import MAX_RUNS
from cctk.services.runs.evaluation import ALL, SUBSETS
from cctk.services.runs.runs import Run, classifiers
from cctk.services.scoring import saved_models
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study.studies import Study
from cctk.stats.metrics import ALL_METRICS, METRICS
from cctk.ui import choices
from cctk.ui.session import stop_empty
from cctk.ui.text import plain
from cctk.ui.widgets import rerun_on_change

NO_MODEL = "This study has no model that can score new comments yet. Train one."


def pick_run(
    runs: Sequence[Run], label: str, key: str, default: Run | None = None, *, version: object = None
) -> Run:
    """When `version` changes, a new default is taken up, unless the viewer has chosen."""
    first = (default or runs[0]).pk
    pk = choices.kept(st.selectbox, label, _names(runs), key=key, default=first, version=version)
    return next(run for run in runs if run.pk == pk)


def pick_runs(runs: Sequence[Run], default: Sequence[Run], label: str, key: str) -> list[Run]:
    by_pk = {run.pk: run for run in runs}
    chosen = choices.kept(
        st.multiselect,
        label,
        _names(runs),
        key=key,
        default=[run.pk for run in default],
        # Until the viewer chooses, a run that finishes meanwhile should join the default.
        version=len(default),
        max_selections=MAX_RUNS,
        wrap=True,
    )
    return [by_pk[pk] for pk in chosen]


def pick_fold(runs: Sequence[Run], key: str) -> int:
    """One of the folds that all these runs have finished."""
    shared = set.intersection(*({done.fold for done in run.folds} for run in runs))
    folds = sorted(shared) or [1]
    explained = "Each fold trains its own model, on its own split."
    return choices.kept(st.selectbox, "Fold", folds, key=key, help=explained, width=110)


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
    titles = {name: SUBSETS[name].title for name in evaluation.subsets_of(runs)}
    if list(titles) == [ALL]:
        return ALL
    chosen = choices.kept(
        st.segmented_control, "Test comments", titles, key=f"{key}_subset", required=True
    )
    return chosen or ALL


def pick_metric(runs: Sequence[Run], key: str, default: str) -> str:
    """The measures of levels are offered where all these runs have them."""
    all_graded = all(run.config.goal.has_levels for run in runs)
    offered = metric_titles(ALL_METRICS if all_graded else METRICS)
    first = default if default in offered else "roc_auc"
    return choices.kept(
        st.selectbox, "Metric", offered, key=f"{key}_metric", default=first, width=200
    )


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


def metric_titles(names: Iterable[str]) -> dict[str, str]:
    return {name: ALL_METRICS[name].title for name in names}


def _names(runs: Sequence[Run]) -> dict[int, str]:
    return {run.pk: run.plain_name for run in runs}


def require_runs(
    study: Study,
    missing: str,
    usable: Callable[[Run], bool] = lambda run: True,
    instead: Callable[[Study], None] = lambda study: None,
) -> list[Run]:
    """The usable runs that have a finished fold, best first.

    Without one the page draws `instead`, and ends here. While any run is training, the page reruns
    with each finished fold.
    """
    every = classifiers(study)
    active = sum(run.is_active for run in every)
    found = comparable.best_first(filter(usable, evaluation.with_results(every)))
    # Always drawn, so that the rest of the page keeps its place, and with it what is open or typed.
    with st.container():
        if active:
            rerun_on_change(lambda: _state(classifiers(study)), _state(every))
        if active and found:
            st.caption(f"Still training: {active} of {len(every)} runs. This page follows them.")
    if not found:
        instead(study)
        training = "Training is under way. This page fills in as soon as a fold finishes."
        stop_empty(training if active else missing, "training")
    return found


def _state(runs: Sequence[Run]) -> list[tuple[int, str, int]]:
    return [(run.pk, run.status, len(run.folds)) for run in runs]
