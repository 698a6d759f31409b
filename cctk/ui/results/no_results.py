"""Pages that follow training, and say what to do while there is nothing to show."""

from collections.abc import Callable, Sequence

import streamlit as st

from cctk.services.runs import comparable, evaluation
from cctk.services.runs.runs import Run, classifiers
from cctk.services.study.studies import Study
from cctk.ui.session import stop_empty
from cctk.ui.widgets import rerun_on_change

NO_MODEL = "This study has no model that can score new comments yet. Train one."


def require_runs(
    study: Study, missing: str, usable: Callable[[Run], bool] = lambda run: True
) -> list[Run]:
    """The usable runs that have a finished fold, best first. Without one the page ends here.

    While any run is training, the page reruns with each finished fold.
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
        training = "Training is under way. This page fills in as soon as a fold finishes."
        stop_empty(training if active else missing, "training")
    return found


def _state(runs: Sequence[Run]) -> list[tuple[int, str, int]]:
    return [(run.pk, run.status, len(run.folds)) for run in runs]
