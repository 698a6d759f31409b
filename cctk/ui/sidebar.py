"""What surrounds every page: the sidebar, and the tabs to the other pages of its entry."""

import json
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Literal

import streamlit as st

from cctk.services.study.studies import Study
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from cctk.settings import PACKAGE
from cctk.ui import actions, choices, navigation, notices, session
from cctk.ui.navigation import Page
from cctk.ui.server import prefix

_SCRIPT = (PACKAGE / "ui" / "page.js").read_text("utf-8")


def draw(viewer: session.Viewer, open_page: Page) -> None:
    st.logo(str(PACKAGE / "ui" / "logo.svg"))
    with st.sidebar:
        sections = navigation.listed(viewer, _study_picker())
        choices.write_address()
        with st.container(key="navigation"):
            for section, entries in sections.items():
                if section:
                    st.html(f'<div class="cctk-section">{section}</div>')
                for entry in entries:
                    _link(entry[0], "entry", is_open=open_page in entry)
            drawn_for = json.dumps({"role": viewer.role, "prefix": prefix()})
            script = f"<script>window.cctkPage = {drawn_for};\n{_SCRIPT}</script>"
            st.html(script, unsafe_allow_javascript=True)
        st.toggle(
            "Presentation",
            choices.is_presenting(),
            key=choices.PRESENTING_KEY,
            on_change=lambda: choices.set_presenting(st.session_state[choices.PRESENTING_KEY]),
            help="Blur comments until they are clicked, and hide annotators.",
        )
        _account(viewer)
    for entry in chain(*sections.values()):
        if open_page in entry and len(entry) > 1:
            with st.container(key="page-tabs", horizontal=True, gap="xsmall"):
                for page in entry:
                    _link(page, "tab", is_open=page == open_page)


def _link(page: Page, place: str, *, is_open: bool) -> None:
    """The container's key becomes a class, by which `style.css` marks the open one."""
    width: Literal["content", "stretch"] = "content" if place == "tab" else "stretch"
    with st.container(key=f"open-{place}-{page.name}", width=width) if is_open else nullcontext():
        st.page_link(navigation.page(page.name), width=width, query_params=choices.address())


def _study_picker() -> Study | None:
    wanted, study = choices.study_name(), session.current_study()
    if study is None:
        return None
    if wanted not in ("", study.name):
        gone = "The study that was asked for is deleted or not open to you."
        notices.outcomes().news = f"{gone} This is “{study.name}”."
    st.session_state["study_picker"] = study.name
    st.selectbox(
        "Study",
        [each.name for each in session.visible_studies()],
        key="study_picker",
        on_change=lambda: session.choose_study(st.session_state["study_picker"]),
    )
    return study


def _account(viewer: session.Viewer) -> None:
    if not viewer.can_change:
        st.html(f"You are visiting: nothing can be changed. {session.sign_in_link()}")
    elif viewer.session:
        actions.button(
            f"Sign out {viewer.session.name}",
            partial(accounts.revoke, open_workspace(), viewer.session.pk),
            about=viewer.session,
            done="You are signed out.",
            icon=":material/logout:",
            type="tertiary",
        )
