"""The ranking, and closer looks at it."""

import streamlit as st

from cctk.charts import leaderboard_charts
from cctk.charts.intervals import dot_plot
from cctk.errors import for_page
from cctk.findings import leaderboard
from cctk.services.scoring.board import METHOD, Board, Standing
from cctk.stats.metrics import LEVEL_METRICS
from cctk.stats.scorecard import DETECTION_METRICS, SCORECARD
from cctk.ui import choices
from cctk.ui.results import controls
from cctk.ui.text import plain, show_finding
from cctk.ui.widgets import show_chart, show_method, show_numbers, show_table

_LEADERS = 3


@st.fragment
def draw(board: Board) -> None:
    for warning in board.warnings:
        st.warning(plain(for_page(warning)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = SCORECARD if board.has_levels else DETECTION_METRICS
        metric = choices.kept(
            st.selectbox,
            "Rank by",
            list(offered),
            key="rank_by",
            default=next(iter(offered)),
            format_func=_title,
            width=180,
        )
        every_run = choices.kept(
            st.toggle, "Every run, not only each team's best", key="every_run", default=False
        )
        show_method(METHOD)
    ranking = board.ranking(metric, teams=not every_run)
    show_finding(board.finding(metric))
    views = {
        "Ranking": _ranking,
        "Precision and recall": _precision_recall,
        "CEM and the others": _against_cem,
        "By feature": _features,
        "Most often missed": _hardest,
    }
    tabs = choices.tabs(list(views), key="leaderboard_view")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(board, ranking, metric)


def _ranking(board: Board, ranking: list[Standing], metric: str) -> None:
    show_chart(leaderboard_charts.ranking(_entries(ranking), metric), "ranking")
    kin = LEVEL_METRICS if metric in LEVEL_METRICS else DETECTION_METRICS
    show_table(
        leaderboard.standings(ranking, kin), "leaderboard", download=leaderboard.figures(ranking)
    )


def _precision_recall(board: Board, ranking: list[Standing], metric: str) -> None:
    show_chart(leaderboard_charts.precision_recall(_entries(ranking)), "precision and recall")
    st.caption(
        "Whiskers are 95% intervals. A run that flags nothing has no precision, so no point."
    )
    show_table(leaderboard.standings(ranking, DETECTION_METRICS), "detection")


def _against_cem(board: Board, ranking: list[Standing], metric: str) -> None:
    if not board.has_levels:
        st.info("CEM needs levels, in the gold file and in a submission.")
        return
    columns = st.columns(2)
    for place, other in enumerate(name for name in (*LEVEL_METRICS, "f1") if name != "cem"):
        with columns[place % 2]:
            figure = leaderboard_charts.scatter(_entries(ranking), "cem", other, legend=place < 2)
            show_chart(figure, f"cem and {other}")
    show_table(leaderboard.standings(ranking, LEVEL_METRICS), "levels")


def _features(board: Board, ranking: list[Standing], metric: str) -> None:
    if board.gold.features.empty:
        st.info("The gold file has no column for any feature of the scheme.")
        return
    by_name = {each.entry.name: each for each in ranking}
    chosen = st.multiselect(
        "Runs", by_name, list(by_name)[:_LEADERS], max_selections=controls.MAX_RUNS
    )
    if not chosen:
        st.info("Choose a run.")
        return
    table = leaderboard.by_feature(board, [by_name[name] for name in chosen], metric)
    title = f"{_title(metric)} on the comments with each feature"
    show_chart(dot_plot(table, "Feature", "Value", title, "Run"), "features")
    show_numbers(table, "features")


def _hardest(board: Board, ranking: list[Standing], metric: str) -> None:
    table = leaderboard.hardest(board, metric)
    if table.empty:
        st.info("No run missed any comment.")
        return
    wrong = "level" if metric in LEVEL_METRICS else "answer to toxic (1) or not (0)"
    st.caption(f"How many of all the runs gave the wrong {wrong}. Rows count from 0.")
    show_table(table, "most often missed")


def _entries(ranking: list[Standing]) -> leaderboard_charts.Entries:
    return {each.entry.name: each.metrics for each in ranking}


def _title(metric: str) -> str:
    return SCORECARD[metric].title
