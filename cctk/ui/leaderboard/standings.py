"""The controls above a leaderboard."""

import streamlit as st

from cctk.errors import for_page
from cctk.findings import leaderboard
from cctk.services.scoring.board import Board
from cctk.stats.scorecard import DETECTION_METRICS, SCORECARD
from cctk.ui import choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.results import controls
from cctk.ui.text import plain


@st.fragment
def draw(board: Board) -> None:
    for warning in board.warnings:
        st.warning(plain(for_page(warning)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = controls.metric_titles(SCORECARD if board.has_levels else DETECTION_METRICS)
        metric = choices.kept(st.selectbox, "Rank by", offered, key="rank_by", width=180)
        every_run = choices.kept(
            st.toggle, "Every run, not only each team's best", key="every_run", default=False
        )
    slots = {"features": lambda: _features(board, metric, teams=not every_run)}
    show_blocks(leaderboard.blocks(board, metric, teams=not every_run), slots)


def _features(board: Board, metric: str, *, teams: bool) -> None:
    by_name = {each.entry.name: each for each in board.ranking(metric, teams=teams)}
    chosen = list(by_name)[: leaderboard.LEADERS]
    if not board.gold.features.empty:
        chosen = st.multiselect("Runs", by_name, chosen, max_selections=controls.MAX_RUNS)
    if chosen:
        show_blocks(leaderboard.by_feature(board, [by_name[name] for name in chosen], metric))
    else:
        st.info("Choose a run.")
