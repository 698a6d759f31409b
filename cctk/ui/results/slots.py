"""The controls that fill the slots of the Results page. Each asks, and then draws a finding."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cctk.findings.document import Folded, Lead, Table
from cctk.findings.results import (
    caveats,
    differences,
    noticing,
    overview,
    slices,
    tables,
    thesis_tables,
    thresholds,
)
from cctk.formats.table_text import to_csv_file
from cctk.services.runs import comparable, comparison, evaluation, hard_comments, probes, probing
from cctk.services.runs.runs import Run
from cctk.stats.metrics import METRICS, THRESHOLD
from cctk.ui import actions, choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.following import follow
from cctk.ui.results import controls
from cctk.ui.session import viewer
from cctk.ui.text import plain
from cctk.ui.widgets import errors_shown, offer_file, show_comment, show_numbers

_BEST_FIRST = "Best run first"


def _probes(runs: list[Run]) -> None:
    with st.container():  # The tabs below keep their place, whatever is drawn here.
        if not (readers := noticing.readers(runs)):
            return
        run = readers[0]
        if len(readers) > 1:
            run = controls.pick_run(readers, "Show the probe of", "probed")
        probe = probes.of(run)
        if run.pk != readers[0].pk or not probe.folds:
            show_blocks([noticing.sentence(run)])
        if probes.is_due(run) and viewer().can_change:
            _offer_probe(run)
        for figure, table in zip(noticing.shifts(run), noticing.parting(run), strict=True):
            left, right = st.columns([2, 3], gap="large")
            with left:
                show_blocks([figure])
            with right:
                _show_comments(table, (150, 130))
        show_blocks([Folded(noticing.TITLE, noticing.every_run(runs))])


def _offer_probe(run: Run) -> None:
    job, key, allowed = probing.latest(run), "", True
    follow(job)
    if job and not job.is_over:
        return
    if warning := probing.warning(run):
        st.warning(plain(warning))
        key = st.text_input("Its key", type="password", help="Kept only until the probe is done.")
        allowed = st.checkbox(plain(f"Send this study's comments to {run.config.server}"))
    actions.button(
        "Probe this run",
        partial(probing.queue, run, api_key=key),
        about=("probe", run.key),
        with_inputs=True,
        disabled=not allowed,
        help="Scores its test comments again, with swapped parents and with none.",
    )


def _levels(candidates: list[Run]) -> None:
    runs = overview.with_levels(candidates)
    with st.container(horizontal=True):
        run = controls.pick_run(runs, "Run to draw", "levels")
        subset = controls.pick_subset(runs, "levels")
    show_blocks(overview.levels(runs, run, subset))


@st.fragment
def _overview(runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = controls.pick_runs(runs, overview.leaders(runs), "Runs to overlay", "curves")
        subset = controls.pick_subset(runs, "curves")
        folds = choices.kept(st.toggle, "Single folds", key="single_folds", default=False)
    show_blocks(overview.blocks(runs, chosen, subset, folds=folds))
    with st.container(horizontal=True):
        offer_file("Every figure", lambda: to_csv_file(tables.details(runs)), "results.csv")
        offer_file(
            "Every prediction", lambda: "".join(tables.predictions_csv(runs)), "predictions.csv"
        )


@st.fragment
def _thesis(runs: list[Run]) -> None:
    goals = {goal.name: goal for goal in thesis_tables.goals_of(runs)}
    with st.container(horizontal=True, vertical_alignment="center"):
        views = {name: goal.title for name, goal in goals.items()} | {"both": "Both"}
        view = choices.kept(
            st.segmented_control,
            "Table",
            views,
            key="table",
            required=True,
            label_visibility="collapsed",
        )
        layout = _ask_layout()
    if view in goals:
        table = thesis_tables.by_subset(runs, goals[view], layout)
    else:
        table = thesis_tables.by_goal(runs, layout, controls.pick_subset(runs, "targets"))
    if table.frame.empty:
        st.info(f"To fill this table, train {comparison.SOFT_LABELS.needs}.")
    else:
        show_blocks([_sorted(table), thesis_tables.note(runs, layout)])


def _ask_layout() -> thesis_tables.Layout:
    intervals = choices.kept(st.toggle, "Intervals", key="intervals", default=False)
    thesis = choices.kept(st.toggle, "The thesis's figures", key="thesis", default=False)
    with st.popover("Metrics"):
        offered, usual = controls.metric_titles(METRICS), list(thesis_tables.THESIS_METRICS)
        metrics = choices.kept(st.multiselect, "Metrics", offered, key="metrics", default=usual)
    return thesis_tables.Layout(metrics or usual, intervals, thesis)


def _sorted(table: Table) -> Table:
    columns = dict(zip(table.flat.columns[1:], table.frame.columns[1:], strict=True))
    orders = {_BEST_FIRST: _BEST_FIRST} | {title: f"Highest first by {title}" for title in columns}
    by = choices.kept(
        st.selectbox, "Sort by", orders, key="sort", label_visibility="collapsed", width=360
    )
    if by == _BEST_FIRST:
        return table
    return replace(table, frame=table.frame.sort_values([columns[by]], ascending=False))


def _details(runs: list[Run]) -> None:
    show_blocks(overview.details([controls.pick_run(runs, "Run", "details")], list(METRICS)))


@st.fragment
def _threshold(runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = controls.pick_run(runs, "Run", "threshold_run")
        subset = controls.pick_subset(runs, "threshold")
        in_address = choices.recall("threshold", None) is not None
        by_hand = choices.kept(st.toggle, "Choose the threshold", key="by_hand", default=in_address)
    threshold = None
    if by_hand:
        slider = partial(choices.kept, st.slider, "Threshold", key="threshold", default=THRESHOLD)
        threshold = slider(min_value=0.0, max_value=1.0, step=0.01)
    show_blocks(thresholds.blocks(run, subset, threshold))


def _slices(runs: list[Run]) -> None:
    dimensions = slices.dimensions(runs[0].study)
    with st.container(horizontal=True):
        chosen = controls.pick_runs(runs, comparable.contenders(runs)[:2], "Runs", "slices")
        titles = {key: dimension.title for key, dimension in dimensions.items()}
        usual = "direction" if evaluation.has_switches(runs[0]) else "parent"
        name = choices.kept(
            st.selectbox, "Slice by", titles, key="slice_by", default=usual, width=260
        )
        metric = controls.pick_metric(runs, "slices", "brier")
    nothing = f"{slices.NONE} Choose a run, or another slicing."
    show_blocks(slices.blocks(chosen, dimensions[name], metric) or [nothing])


@st.fragment
def _compare(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        metric = controls.pick_metric(runs, "compare", runs[0].config.goal.ranked_by)
        subset = controls.pick_subset(runs, "compare")
    show_blocks(caveats.about_subset(runs, subset))
    if pair := comparison.opening_pair(runs):
        with st.container(border=True), errors_shown():
            with st.container(horizontal=True):
                run = controls.pick_run(runs, "Compare", "compare", pair[0])
                baseline = controls.pick_run(runs, "With", "baseline", pair[1])
            compared = comparison.compare(run, baseline, metric, subset)
            show_blocks([Lead(differences.sentence(compared))])
    show_blocks(differences.questions(runs, metric, subset))


def _comments(runs: list[Run]) -> None:
    _show_comments(differences.hardest(runs))
    pairs = {aware.pk: (aware, twin) for aware, twin in comparison.PARENT.pairs(runs)}
    if not pairs:
        st.info(f"To see where the parent matters most, train {comparison.PARENT.needs}.")
        return
    readers = [aware for aware, _ in pairs.values()]
    chosen = controls.pick_run(readers, "A run that reads the parent", "twins")
    _show_comments(differences.twins_differ(*pairs[chosen.pk]))


def _show_comments(table: Table, pixels: tuple[int, int] = (330, 220)) -> None:
    """A table whose ticked row is shown whole below it."""
    st.subheader(table.title, anchor=False)
    if table.frame.empty:
        st.info("There are none.")
        return
    advice = f"At most {hard_comments.LISTED} are listed; tick one to read it whole."
    st.caption(plain(f"{table.note} {advice}"))
    widths = {n: st.column_config.TextColumn(width=width) for n, width in enumerate(pixels, 1)}
    event = show_numbers(
        table.frame, table.title, columns=widths, on_select="rerun", selection_mode="single-row"
    )
    for row in event.selection.rows:
        if row < len(table.frame):  # The list may have shrunk since the row was ticked.
            show_comment(*table.frame.iloc[row][["Comment", "Parent"]])


SLOTS = {
    "probes": _probes,
    "levels": _levels,
    "overview": _overview,
    "thesis": _thesis,
    "details": _details,
    "threshold": _threshold,
    "slices": _slices,
    "compare": _compare,
    "comments": _comments,
}
