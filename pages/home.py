"""Where the open study stands, and three ways to start one."""

from functools import partial

import streamlit as st

from cctk.findings import answers
from cctk.findings.contents import subject
from cctk.findings.document import Lead
from cctk.services import overview
from cctk.services.background import jobs
from cctk.services.overview import Overview
from cctk.services.study import listing
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected, Selection
from cctk.services.transfer import cat, sample
from cctk.services.workspace.workspace import Workspace, open_workspace
from cctk.ui import actions, following, navigation
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.charts import preload_charts
from cctk.ui.session import choose_study, current_study, link_to, show_sample_notice, start_page
from cctk.ui.text import plain
from cctk.ui.widgets import rerun_on_change
from cctk.wording import IN_ARM

_DOWNLOAD, _WATCHED_DOWNLOAD = "download_cat", "watched download"


def show_counts(counts: Overview) -> None:
    with st.container(horizontal=True, gap="medium"):
        st.metric("Comments", f"{counts.comments:,}", width="content")
        st.metric("Ratings", f"{sum(counts.ratings.values()):,}", width="content")
        if len(counts.arms) > 1:
            st.metric("Labelled in both arms", f"{counts.compared:,}", width="content")
        else:
            st.metric("Toxic comments", f"{sum(counts.toxic.values()):,}", width="content")
        st.metric("Finished runs", f"{counts.runs:,}", width="content")
    labelled = (f"{counts.labelled[arm]:,} labelled {IN_ARM[arm]}" for arm in counts.arms)
    st.caption(", and ".join(labelled))


def next_step(data: Dataset, runs: int) -> None:
    reason, link = answers.next_step(data, runs)
    with st.container(border=True):
        st.markdown(f"**Next step.** {plain(reason)}")
        link_to(link.page, link.label)


def answers_so_far(selected: Selected, runs: int) -> None:
    for question, blocks in answers.by_question(selected, runs):
        with st.container(border=True):
            link_to(question.page, f"**{question.label}**")
            show_blocks(block.text if isinstance(block, Lead) else block for block in blocks)


def ways_to_start(*, is_first: bool) -> None:
    first, second, third = st.columns(3, border=True)
    with first:
        st.markdown("**Look around**")
        st.caption("Model-written comments with simulated ratings. Ready in seconds, offline.")
        actions.button(
            "Open the sample study",
            lambda: choose_study(sample.open_sample(open_workspace())[0].name),
            about="sample",
            icon=":material/science:",
            type="primary" if is_first else "secondary",
        )
    with second:
        st.markdown("**Use public data**")
        st.caption("Wikipedia talk-page comments, rated by people. Some are offensive.")
        _download()
    with third:
        st.markdown("**Bring your own**")
        st.caption(
            "Comments to be rated, or ratings collected elsewhere: CSV, Excel, JSON and more."
        )
        if st.button("Import a file", icon=":material/upload_file:"):
            st.switch_page(navigation.page("import_data"))


def _download() -> None:
    """Every tab shows a running download. One that saw it running opens its study at the end."""
    workspace = open_workspace()
    job = jobs.latest(workspace, _DOWNLOAD, None)
    if job and job.status == "done":
        if st.session_state.pop(_WATCHED_DOWNLOAD, None) == job.pk:
            choose_study(job.result[0])
            st.rerun()
    else:
        following.follow(job, inputs="Downloading the CAT data")
    if job and not job.is_over:
        st.session_state[_WATCHED_DOWNLOAD] = job.pk
        return
    start = partial(_start_download, workspace)
    actions.button("Download the CAT data", start, about="cat", icon=":material/cloud_download:")


def _start_download(workspace: Workspace) -> None:
    """Another tab may have started one since the button was drawn."""
    job = jobs.latest(workspace, _DOWNLOAD, None)
    if job is None or job.is_over:
        st.session_state[_WATCHED_DOWNLOAD] = cat.queue_download(workspace)


viewer = start_page("home", "Does seeing the conversation change what people call toxic?")
study = current_study()
if study is None:
    st.write(
        "One group rates each comment alone, and another sees its parent too. CCTK collects their "
        "ratings, tells a real difference from noise, and checks whether models notice."
    )
else:
    st.subheader(plain(study.name), anchor=False)
    show_sample_notice(study)
    if study.origin == cat.ORIGIN:
        st.caption(cat.CREDIT)
    current = live(study)
    counts = overview.of(current.data)
    if any(counts.labelled.values()):
        preload_charts()
    left, right = st.columns([3, 2])
    with left:
        if counts.comments:
            st.write(subject(current.data))
        show_counts(counts)
    if viewer.can_change:
        with right:
            next_step(current.data, counts.runs)
    place_for_answers = st.container()
    rerun_on_change(partial(listing.finished_runs, study), counts.runs)

if viewer.can_change:
    st.subheader("Start another study" if study else "Start a study", anchor=False)
    ways_to_start(is_first=study is None)

if study:  # Last, so that the rest of the page does not wait for the statistics.
    with place_for_answers:
        answers_so_far(current.selected(Selection()), counts.runs)
