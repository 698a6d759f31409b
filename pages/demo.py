"""Score a comment with several models, with and without its parent."""

import streamlit as st

from cctk.errors import for_page
from cctk.services.runs.runs import Run
from cctk.services.scoring import file_scoring, model_jobs, saved_models
from cctk.ui import actions, choices, uploads
from cctk.ui.demo import one_comment
from cctk.ui.following import follow
from cctk.ui.llm import views
from cctk.ui.results import controls
from cctk.ui.results.controls import NO_MODEL, require_runs
from cctk.ui.session import require_study, start_page
from cctk.ui.text import show_finding
from cctk.ui.widgets import errors_shown, offer_file


def score_file(runs: list[Run]) -> None:
    model = controls.pick_model(runs, "file_run")
    upload = uploads.for_job("A table with a column of comments, and perhaps one of parents")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mapping = controls.ask_columns("file")
        job = file_scoring.latest(model, upload, mapping)
        actions.button(
            "Score the file",
            lambda: upload and file_scoring.start(model, upload, mapping),
            about=("score", model.run.key, model.fold),
            with_inputs=True,
            type="primary",
            disabled=upload is None or bool(job and not job.is_over),
        )
    if job and follow(job, f"{model.plain_name}, on {model_jobs.file_name(job)}"):
        with errors_shown():
            scored = file_scoring.result(model.run.study, job)
            show_finding(for_page(job.result))
            offer_file("Download the predictions", scored.read_bytes, "scored.csv", type="primary")


viewer = start_page("demo")
study = require_study()
runs = require_runs(study, NO_MODEL, saved_models.can_predict, views.demo_alone)

if viewer.can_change:
    # Both tabs are always drawn, so that neither loses what was typed or uploaded.
    one, many = choices.tabs(["One comment", "A file"], key="demo_tab")
    with many, errors_shown():
        score_file(runs)
    with one:
        one_comment.draw(runs)
else:
    one_comment.draw(runs)
