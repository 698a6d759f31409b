"""The curves, and the three tables of results."""

from functools import partial

import pandas as pd
import streamlit as st

from cctk.findings.results import caveats, figures, published, tables
from cctk.formats.table_text import to_csv_file
from cctk.models.config import LEVEL
from cctk.services.runs import comparable, comparison, evaluation
from cctk.services.runs.runs import Run
from cctk.stats.metrics import METRICS, THRESHOLD
from cctk.ui import choices
from cctk.ui.results import controls
from cctk.ui.results.wrapped import show_wrapped
from cctk.ui.widgets import offer_file, offer_table, show_chart, show_method, show_numbers

DEFAULT_CURVES = 3
BOTH = "both"
_BEST_FIRST = "Best run first"
_TITLES = {**tables.TARGET_TITLES, BOTH: "Both targets"}


def draw(runs: list[Run]) -> None:
    _curves(runs)
    _tables(runs)


@st.fragment
def _curves(runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        best = comparable.contenders(runs)[:DEFAULT_CURVES]
        chosen = controls.pick_runs(runs, best, "Runs to overlay", "curves")
        subset = controls.pick_subset(runs, "curves")
        folds = choices.kept(st.toggle, "Single folds", key="single_folds", default=False)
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
        view = choices.kept(
            st.segmented_control,
            "Table",
            [title for title in _TITLES if title != LEVEL or LEVEL in targets],
            key="table",
            default=next(iter(targets), BOTH),
            required=True,
            format_func=_TITLES.__getitem__,
            label_visibility="collapsed",
        )
        intervals = choices.kept(st.toggle, "Intervals", key="intervals", default=False)
        thesis = choices.kept(st.toggle, "The thesis's figures", key="thesis", default=False)
        with st.popover("Metrics"):
            chosen = choices.kept(
                st.multiselect,
                "Metrics",
                list(METRICS),
                key="metrics",
                default=list(tables.THESIS_METRICS),
                format_func=controls.metric_title,
            )
        show_method(caveats.METHOD)
    metrics = chosen or tables.THESIS_METRICS
    if view in tables.TARGET_TITLES:
        table = tables.by_subset(runs, view, metrics, intervals=intervals, thesis=thesis)
    else:
        subset = controls.pick_subset(runs, "targets")
        table = tables.by_target(runs, metrics, subset=subset, intervals=intervals, thesis=thesis)
    if table.empty:
        needs = comparison.SOFT_LABELS.needs if view == BOTH else f"a run with the {view} target"
        st.info(f"To fill this table, train {needs}.")
        return
    table = _sorted(table)
    show_wrapped(table, f"results {view}", tables.flat(table))
    _notes(runs, thesis)
    with st.expander("One run's intervals, n and folds, and the reason behind each dash"):
        run = controls.pick_run(runs, "Run", "details")
        show_numbers(tables.details([run]).drop(columns="Run"), f"run {run.pk}")
    _downloads(runs)


def _sorted(table: pd.DataFrame) -> pd.DataFrame:
    columns = dict(zip(tables.flat(table).columns[1:], table.columns[1:], strict=True))
    by = choices.kept(
        st.selectbox,
        "Sort by",
        [_BEST_FIRST, *columns],
        key="sort",
        default=_BEST_FIRST,
        format_func=lambda title: title if title == _BEST_FIRST else f"Highest first by {title}",
        label_visibility="collapsed",
        width=360,
    )
    return table if by == _BEST_FIRST else table.sort_values([columns[by]], ascending=False)


def _notes(runs: list[Run], thesis: bool) -> None:
    said = [
        f"Precision, recall and F1 are at {THRESHOLD}, which a rare class seldom reaches: "
        "their tuned forms are under Metrics.",
        caveats.on_switched(runs),
    ]
    if thesis:
        said.append(published.NOTE)
    st.caption(" ".join(said))


def _downloads(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        offer_file("Every figure", lambda: to_csv_file(tables.details(runs)), "results.csv")
        offer_file(
            "Every prediction", lambda: "".join(tables.predictions_csv(runs)), "predictions.csv"
        )
