"""The home page's two parts: where the open study stands, and three ways to start one."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from cctk.schemes.scheme import Arm
from cctk.services.background import jobs
from cctk.services.overview import Overview
from cctk.services.transfer import cat, sample
from cctk.services.workspace.workspace import Workspace, open_workspace
from cctk.ui import actions, following, navigation
from cctk.ui.session import choose_study, link_to
from cctk.wording import IN_ARM

_WATCHED_DOWNLOAD = "watched download"


def steps(overview: Overview) -> None:
    def by_arm(counts: Mapping[Arm, int], what: str) -> str:
        return ", and ".join(f"{counts[arm]:,} {what} {IN_ARM[arm]}" for arm in overview.arms)

    has_two_arms = len(overview.arms) > 1
    compared = (
        "Labelled in both arms",
        overview.compared,
        "These are the comments whose label can switch",
        {"switches": "Did context matter?", "report": "Get the report"},
    )
    toxic = (
        "Toxic comments",
        sum(overview.toxic.values()),
        f"Of {by_arm(overview.labelled, 'labelled')}",
        {"annotators": "Who is harsher?", "report": "Get the report"},
    )
    on_models = "Do models notice?" if has_two_arms else "How do models do?"
    cards = [
        (
            "Comments",
            overview.comments,
            by_arm(overview.labelled, "labelled"),
            {"dataset": "Browse them", "invite": "Invite annotators"},
        ),
        (
            "Ratings",
            sum(overview.ratings.values()),
            by_arm(overview.ratings, "given"),
            {"agreement": "Do people agree?", "monitor": "Watch them arrive"},
        ),
        compared if has_two_arms else toxic,
        (
            "Finished runs",
            overview.runs,
            "Each is one model, judged on its folds' test comments",
            {"results": on_models, "training": "Train a model"},
        ),
    ]
    for column, (title, number, detail, links) in zip(
        st.columns(4, border=True), cards, strict=True
    ):
        with column:
            st.metric(title, f"{number:,}")
            st.caption(detail)
            for name, label in links.items():
                link_to(name, label)


def choices(*, is_first: bool) -> None:
    first, second, third = st.columns(3, border=True)
    with first:
        st.markdown("**Look around**")
        st.caption("Model-written comments with simulated ratings. Ready in seconds, offline.")
        actions.button(
            "Open the sample study",
            _open_sample,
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


def _open_sample() -> None:
    choose_study(sample.open_sample(open_workspace())[0].name)


def _download() -> None:
    """Every tab shows a running download. One that saw it running opens its study at the end."""
    workspace = open_workspace()
    job = _latest_download(workspace)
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
    job = _latest_download(workspace)
    if job is None or job.is_over:
        st.session_state[_WATCHED_DOWNLOAD] = cat.queue_download(workspace)


def _latest_download(workspace: Workspace) -> jobs.Job | None:
    return jobs.latest(workspace, "download_cat", None)
