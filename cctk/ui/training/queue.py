"""A study's runs: those under way with their live curves, and then the rest."""

from functools import partial

import pandas as pd
import streamlit as st

from cctk.charts import result_charts
from cctk.errors import for_page
from cctk.findings.results import members
from cctk.models import registry
from cctk.services.runs import combining, evaluation, run_queue, runs
from cctk.services.runs.runs import Run
from cctk.services.study.studies import Study
from cctk.training.options import describe_lessons
from cctk.ui import actions
from cctk.ui.charts import show_chart
from cctk.ui.following import show_progress
from cctk.ui.results import controls
from cctk.ui.session import link_to, viewer
from cctk.ui.text import duration, plain
from cctk.ui.widgets import REFRESH_SECONDS, show_wrapped

_MEASURES = {"roc_auc": "ROC AUC", "pr_auc": "PR AUC", "mse": "MSE", "level": "cross-entropy"}


def draw(study: Study) -> None:
    everything = runs.classifiers(study)
    follow([run for run in everything if run.status != "done"])
    if not everything:
        st.caption("No runs yet. Start some above; they go on if you close this page.")
    if done := [run for run in reversed(everything) if run.status == "done"]:
        _finished(done)


def follow(unfinished: list[Run]) -> None:
    """Runs that are waiting, running or stopped. The page reruns when one of them moves on."""
    seen = {run.pk: run.status for run in unfinished}
    live = any(run.is_active for run in unfinished)

    @st.fragment(run_every=REFRESH_SECONDS if live else None)
    def cards() -> None:
        viewer()
        now = runs.get_many(unfinished[0].study.workspace, seen) if seen else []
        if {run.pk: run.status for run in now} != seen:
            st.rerun()
        for run in sorted(now, key=lambda run: (run.status != "running", run.status != "queued")):
            with st.container(border=True):
                _card(run)

    cards()


def offer_deletion(run: Run) -> None:
    seen = run_queue.deletion(run)
    actions.button(
        f"Delete run #{run.pk}",
        partial(run_queue.delete, run, seen),
        about=(run.key, seen),
        confirm=seen.warning,
        done=f"Run #{run.pk} is deleted.",
    )


def _card(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        folds = f"{len(run.folds)} of {run.config.folds} folds done"
        st.markdown(f"**{plain(run.plain_name)}** · {run.status} · {folds}", width="stretch")
        about = (run.key, run.job.pk if run.job else None)
        if run.is_active:
            actions.button("Cancel", partial(run_queue.cancel, run), about=about, done=_status)
        else:
            actions.button("Retry", partial(run_queue.retry, run), about=about, done=_status)
            offer_deletion(run)
    if run.config.server:
        st.caption(plain(f"It sends comments to {run.config.server}."))
    if run.config.lessons:
        st.caption(plain(f"It also learns from {describe_lessons(run.config, named=True)}"))
    if run.error:
        st.error(plain(for_page(run.error)))
    if run.job and run.status == "running":
        show_progress(run.job)
        _curves(run)


def _status(run: Run) -> str:
    return f"Run #{run.pk} " + ("has failed." if run.status == "failed" else f"is {run.status}.")


def _curves(run: Run) -> None:
    if not run.curves:
        return
    measure: str = run.config.stop_on or run.config.goal.stop_on
    if registry.entry(run.config.model).gives_levels:
        measure = "level"
    charts = {
        "losses": ("Loss: training dotted, validation solid", "validation_loss", "train_loss"),
        "validation": (f"Validation {_MEASURES[measure]}", "validation"),
    }
    for column, (name, drawn) in zip(st.columns(2), charts.items(), strict=True):
        with column:
            show_chart(result_charts.learning(run.curves, *drawn), f"{name} of run {run.pk}")


def _finished(done: list[Run]) -> None:
    rows = []
    for run in done:
        found = evaluation.summary(run)[evaluation.ALL].metrics
        auc, cem = found["roc_auc"], found["cem"].text() if "cem" in found else None
        took = duration(run.seconds)
        rows.append((run.plain_name, auc.text(), cem, auc.basis, took, run.folds[0].hardware))
    columns = ["Run", "ROC AUC [95% interval]", "CEM [95% interval]", "Based on", "Took", "Device"]
    show_wrapped(pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all"), "finished runs")
    link_to("results", "Compare them on the Results page")
    with st.expander("One run's curves and settings, or deleting it"):
        run = controls.pick_run(done, "Run", "finished")
        _curves(run)
        st.json({**run.config.to_json(), "versions": run.folds[0].versions}, expanded=False)
        offer_deletion(run)
    if candidates := combining.candidates(done):
        with st.expander("Combine runs"):
            _offer_combining(candidates, done)


def _offer_combining(candidates: list[Run], done: list[Run]) -> None:
    st.caption(members.METHOD)
    chosen = controls.pick_runs(candidates, [], "Runs to combine", "combine")
    made = combining.made_of(chosen, done)
    actions.button(
        "Combine them",
        partial(combining.combine, chosen),
        about=("combine", [run.key for run in chosen]),
        done=lambda run: f"Run #{run.pk} is ready. Results shows its weights.",
        disabled=len(chosen) < 2 or bool(made),
    )
    if made:
        st.caption(plain(f"These are combined as run {made.plain_name}."))
