"""Starting and following the jobs that use a saved model: scoring a file, and the audit."""

from functools import partial

import streamlit as st

from cctk.errors import for_page
from cctk.formats.files import READABLE
from cctk.services.runs.runs import Run
from cctk.services.scoring import audit, file_scoring, model_jobs
from cctk.services.scoring.audit import Audit
from cctk.services.scoring.model_jobs import Upload
from cctk.services.scoring.saved_models import SavedModel
from cctk.ui import actions
from cctk.ui.following import follow
from cctk.ui.results import controls
from cctk.ui.text import plain, show_finding
from cctk.ui.widgets import errors_shown, offer_file


def score_file(runs: list[Run]) -> None:
    model = controls.pick_model(runs, "file_run")
    upload = _upload("A table with a column of comments, and perhaps one of parents")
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
            offer_file("Download the predictions", scored.read_bytes, "scored.csv", primary=True)


def start_audit(model: SavedModel, audits: list[Audit]) -> None:
    job = model_jobs.latest(model, audit.JOB, None)
    seen = [each.made_at for each in audits]
    with st.expander("Audit it again" if audits else "Audit this model", expanded=not audits):
        upload = _upload("A copy of HateCheck's test_suite_cases.csv, or cases laid out like it")
        if upload:
            own = [each.title for each in audits if not each.is_hatecheck]
            fate = f"replace the audit on {own[0]}" if own else "get an audit of their own"
            st.caption(
                plain(f"Cases other than HateCheck's {fate}, and leave HateCheck's as it is.")
            )
        actions.button(
            "Audit with this file" if upload else "Download HateCheck and audit",
            partial(audit.start, model, upload, seen),
            about=(model.run.key, model.fold, upload and upload.digest, seen),
            type="primary",
            disabled=bool(job and not job.is_over),
        )
    if job and job.status != "done":
        follow(job, f"{model.plain_name}, on {model_jobs.file_name(job) or 'HateCheck'}")


def _upload(label: str) -> Upload | None:
    file = st.file_uploader(label, READABLE, key=label)
    return Upload(file.name, file.getvalue()) if file else None
