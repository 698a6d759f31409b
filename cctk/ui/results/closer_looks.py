"""Closer looks at runs: the threshold, slices, comparisons and single comments."""

import pandas as pd
import streamlit as st

from cctk.charts import result_charts
from cctk.charts.intervals import dot_plot
from cctk.findings.results import caveats, figures, slices, tables
from cctk.services.runs import comparable, comparison, evaluation, hard_comments
from cctk.services.runs.runs import Run
from cctk.stats.metrics import THRESHOLD
from cctk.ui import choices
from cctk.ui.results import controls
from cctk.ui.text import plain, show_finding
from cctk.ui.widgets import errors_shown, offer_table, show_chart, show_comment, show_numbers


@st.fragment
def threshold(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        run = controls.pick_run(runs, "Run", "threshold_run")
        subset = controls.pick_subset(runs, "threshold")
    if evaluation.summary(run)[subset].is_empty:
        st.info("No test comment is in this subset.")
        return
    tuned = ", ".join(f"{value:.2f}" for value in evaluation.evaluate(run).tuned.values())
    cut = choices.kept(
        st.slider,
        "Threshold",
        key="threshold",
        default=THRESHOLD,
        min_value=0.0,
        max_value=1.0,
        step=0.01,
    )
    st.caption(f"Tuned for F1 on each fold's validation part: {tuned}.")
    counts = figures.confusion(run, subset, cut)
    show_finding(
        f"At {cut:.2f} it catches {counts.tp:,} of {counts.tp + counts.fn:,} toxic comments and "
        f"wrongly flags {counts.fp:,} of {counts.fp + counts.tn:,} others, summed over the folds."
    )
    left, right = st.columns(2)
    with left:
        show_chart(result_charts.confusion(counts), "confusion matrix")
    with right:
        bins = figures.calibration(run, subset)
        show_chart(result_charts.calibration(bins), "calibration")
        offer_table(bins, "calibration")
    show_numbers(figures.threshold_table(run, subset, cut), "metrics at the threshold")
    controls.explain_subset(run, subset)


def sliced(runs: list[Run]) -> None:
    dimensions = slices.dimensions(runs[0].study)
    first = "direction" if evaluation.has_switches(runs[0]) else "parent"
    with st.container(horizontal=True):
        best = comparable.contenders(runs)[:2]
        chosen = controls.pick_runs(runs, best, "Runs", "slices")
        name = choices.kept(
            st.selectbox,
            "Slice by",
            list(dimensions),
            key="slice_by",
            default=first,
            format_func=lambda key: dimensions[key].title,
            width=260,
        )
        metric = controls.pick_metric(runs, "slices", "brier")
    table = slices.table(chosen, dimensions[name], metric)
    if table.empty:
        st.info("No test comment is in any of these slices. Choose a run, or another slicing.")
        return
    figure = dot_plot(table, "Slice", "Value", controls.metric_title(metric), "Run")
    show_chart(figure, "slices")
    show_numbers(table.drop(columns="Metric"), "slices", download=table)
    st.caption(
        "n, Toxic and Non-toxic are the test comments of one fold, on average. A slice with one "
        "class has no ROC AUC. The Brier score, the mean squared error, suits any: lower is better."
    )
    if name == "direction":
        st.caption(caveats.on_switched(chosen))


@st.fragment
def compared(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        metric = controls.pick_metric(runs, "compare", comparable.ranked_by(runs[0]))
        subset = controls.pick_subset(runs, "compare")
    controls.explain_subset(runs[0], subset)
    if pair := comparison.opening_pair(runs):
        with st.container(border=True), errors_shown():
            with st.container(horizontal=True):
                run = controls.pick_run(runs, "Compare", "compare", pair[0])
                baseline = controls.pick_run(runs, "With", "baseline", pair[1])
            show_finding(comparison.compare(run, baseline, metric, subset).sentence)
    for question in comparison.QUESTIONS:
        answers = question.answers(runs, metric, subset)
        with st.container(border=True):
            show_finding(question.sentence(answers))
            if answers:
                table = tables.differences(answers)
                axis = f"Difference in {controls.metric_title(metric)} from the baseline"
                figure = dot_plot(table, "Run", "Difference", axis, reference=0)
                show_chart(figure, question.text)
                show_numbers(table, question.text)


def listed(runs: list[Run]) -> None:
    peers = comparable.contenders(runs)
    st.subheader("Comments that most runs get wrong", anchor=False)
    st.caption(
        f"Runs that count: {len(peers)}, each at its tuned threshold. "
        f"At most {hard_comments.LISTED} are listed; tick one to read it whole."
    )
    _show_comments(hard_comments.hardest(peers), "hardest comments")
    st.subheader("Where reading the parent matters most", anchor=False)
    pairs = comparison.PARENT.pairs(runs)
    if not pairs:
        st.info(f"To see these, train {comparison.PARENT.needs}.")
        return
    aware = controls.pick_run([run for run, _ in pairs], "Context-aware run", "twins")
    twin = next(plain_twin for run, plain_twin in pairs if run.pk == aware.pk)
    st.caption(plain(f"The baseline is {twin.name}. Both are means over the test folds."))
    _show_comments(hard_comments.twins_differ(aware, twin), "where twins differ")


def _show_comments(table: pd.DataFrame, name: str) -> None:
    if table.empty:
        st.info("There are none.")
        return
    widths = {1: st.column_config.TextColumn(width=330), 2: st.column_config.TextColumn(width=220)}
    event = show_numbers(
        table, name, columns=widths, on_select="rerun", selection_mode="single-row"
    )
    for _, row in table.iloc[[at for at in event.selection.rows if at < len(table)]].iterrows():
        show_comment(row["Comment"], row["Parent"])
