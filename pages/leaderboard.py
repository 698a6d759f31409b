"""Submission files and our own runs, scored against gold labels."""

import streamlit as st

from cctk.services.runs import runs
from cctk.services.runs.comparable import best_first
from cctk.services.scoring import saved_models
from cctk.ui import choices
from cctk.ui.results import leaderboard_view
from cctk.ui.session import current_study, link_to, start_page
from cctk.ui.text import show_finding
from cctk.ui.widgets import errors_shown

start_page("leaderboard")
show_finding("Rank the entries of a shared task, and your own runs, against its gold labels.")
study = current_study()
usable = best_first(filter(saved_models.can_predict, runs.classifiers(study))) if study else []
if study and study.is_sample and usable:
    st.caption(saved_models.SAMPLE_WARNING)

scoring, writing = choices.tabs(["Score submissions", "Write a submission"], key="leaderboard_tab")
with scoring, errors_shown():
    if board := leaderboard_view.ask(study, usable):
        leaderboard_view.show_standings(board)
    else:
        st.info(
            "Give the gold labels, as a table with a `toxicity_level`, `level` or `label` column, "
            "and then submissions or runs. A submission has one line a comment: its row from 0, a "
            "tab and its label. `ana_run1.tsv` and `ana_run2.tsv` are runs of the team ana, and "
            "`ana_task1.tsv` says only toxic or not."
        )
with writing, errors_shown():
    if usable:
        leaderboard_view.write_submission(usable)
    else:
        st.info("A trained run can label a file for a shared task. Train one first.")
        link_to("training", "Go to Training")
