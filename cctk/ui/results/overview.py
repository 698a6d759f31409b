"""The curves, and the three tables of results."""

from functools import partial

import streamlit as st

from cctk.formats.table_text import to_csv_file
from cctk.models.config import LEVEL
from cctk.services.results import (
    caveats,
    comparison,
    evaluation,
    figures,
    published,
    standing,
    tables,
)
from cctk.services.runs import Run
from cctk.stats.metrics import METRICS, THRESHOLD
from cctk.ui.results import controls
from cctk.ui.text import plain
from cctk.ui.widgets import offer_file, offer_table, show_chart, show_method, show_numbers

DEFAULT_CURVES = 3
BOTH = "both"
_TITLES = {**tables.TARGET_TITLES, BOTH: "Both targets"}


def draw(runs: list[Run]) -> None:
    _curves(runs)
    _tables(runs)


@st.fragment
def _curves(runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        best = standing.contenders(runs)[:DEFAULT_CURVES]
        chosen = controls.pick_runs(runs, best, "Runs to overlay", "curves")
        subset = controls.pick_subset("curves")
        folds = st.toggle("Single folds")
    if not chosen:
        st.info("Choose a run to see its curves.")
        return
    if figures.curves_of(chosen, "roc_auc", subset):
        left, right = st.columns(2)
        with left:
            show_chart(figures.roc(chosen, subset, folds=folds), "ROC curves")
        with right:
            show_chart(figures.precision_recall(chosen, subset, folds=folds), "PR curves")
        st.caption(figures.CURVES_NOTE)
        offer_table(partial(figures.curve_points, chosen, subset), "curves")
    else:
        reason = evaluation.summary(chosen[0])[subset].metrics["roc_auc"].reason
        st.info(f"There is no curve to draw: {reason}.")
    controls.explain_subset(chosen[0], subset)


@st.fragment
def _tables(runs: list[Run]) -> None:
    st.subheader("Every run", anchor=False)
    targets = list(dict.fromkeys(t for t in _TITLES for run in runs if run.config.target == t))
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "Table",
            [title for title in _TITLES if title != LEVEL or LEVEL in targets],
            default=next(iter(targets), BOTH),
            required=True,
            format_func=_TITLES.__getitem__,
            label_visibility="collapsed",
        )
        intervals = st.toggle("Intervals")
        thesis = st.toggle("The thesis's figures")
        with st.popover("Metrics"):
            chosen = st.multiselect(
                "Metrics", METRICS, tables.THESIS_METRICS, controls.metric_title
            )
        show_method(caveats.METHOD)
    metrics = chosen or tables.THESIS_METRICS
    if view in tables.TARGET_TITLES:
        table = tables.by_subset(runs, view, metrics, intervals=intervals, thesis=thesis)
    else:
        subset = controls.pick_subset("targets")
        table = tables.by_target(runs, metrics, subset=subset, intervals=intervals, thesis=thesis)
    if table.empty:
        st.info(f"To fill this table, train {comparison.SOFT_LABELS.needs}.")
        return
    width = min(400, 20 + 7 * max(map(len, table[tables.RUN])))
    picked = show_numbers(
        table,
        f"results {view}",
        download=tables.flat(table),
        columns={1: st.column_config.TextColumn(pinned=True, width=width)},
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    _notes(runs, thesis)
    pk = table.index[picked[0] if picked and picked[0] < len(table) else 0]
    if run := next((run for run in runs if run.pk == pk), None):
        with st.expander(plain(f"Intervals, n and folds of {run.name}"), expanded=bool(picked)):
            show_numbers(tables.details([run]).drop(columns="Run"), f"run {run.pk}")
    _downloads(runs)


def _notes(runs: list[Run], thesis: bool) -> None:
    said = [
        f"Precision, recall and F1 are at {THRESHOLD}, which a rare class seldom reaches: "
        "their tuned forms are under Metrics.",
        "Tick a row for its intervals, n and folds, and for the reason behind each dash.",
    ]
    said.append(caveats.on_switched(runs))
    if thesis:
        said.append(published.NOTE)
    st.caption(" ".join(said))


def _downloads(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        offer_file("Every figure", lambda: to_csv_file(tables.details(runs)), "results.csv")
        offer_file(
            "Every prediction", lambda: "".join(tables.predictions_csv(runs)), "predictions.csv"
        )
