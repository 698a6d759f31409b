"""Waiting on a page for a job that it has started."""

from functools import partial

import streamlit as st

from cctk.errors import for_page
from cctk.services.background import jobs
from cctk.services.background.jobs import Job
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import actions
from cctk.ui.text import duration, moment, plain

_POLL_SECONDS = 0.5


def follow(job: Job | None, inputs: str = "") -> Job | None:
    """Draw the job's progress or its error, and return it if it is done.

    `inputs` says what it was made from, and is shown with the time. The page reruns when it ends.
    """
    if job is None or job.status == "cancelled":
        return None
    if inputs:
        when = f"Ended {moment(job.finished_at)}." if job.finished_at else ""
        st.caption(plain(f"{inputs}. {when}"))
    if not job.is_over:
        _watch(job.pk)
    elif job.error:
        st.error(plain(for_page(job.error)), icon=":material/error:")
    return job if job.status == "done" else None


def show_progress(job: Job) -> None:
    left = f" · about {duration(job.seconds_left)} left" if job.seconds_left else ""
    stage = job.stage or ("Waiting for the worker" if job.status == "queued" else "Starting")
    st.progress(min(max(job.fraction, 0.0), 1.0), plain(stage + left))


@st.fragment(run_every=_POLL_SECONDS)
def _watch(job_pk: int) -> None:
    job = jobs.get(open_workspace(), job_pk)
    if job.is_over:
        st.rerun()
    show_progress(job)
    actions.button("Cancel", partial(jobs.cancel, open_workspace(), job_pk), about=("job", job_pk))
