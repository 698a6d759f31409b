"""The sidebar: the open study, the pages, the presentation switch, and signing in and out."""

import json
from functools import partial

import streamlit as st

from cctk.services.study.studies import Study
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from cctk.settings import PACKAGE
from cctk.ui import actions, choices, navigation, notices, session
from cctk.ui.server import prefix

_SCRIPT = (PACKAGE / "ui" / "page.js").read_text()


def draw(sections: dict[str, list[st.Page]]) -> None:
    st.logo(str(PACKAGE / "ui" / "logo.svg"))
    viewer = session.viewer()
    with st.sidebar:
        study = _study_picker()
        choices.write_address()
        with st.container(key="navigation"):
            for section, pages in sections.items():
                if section:
                    st.html(f'<div class="cctk-section">{section}</div>')
                for page in pages:
                    if _is_listed(page, study):
                        st.page_link(page, width="stretch", query_params=choices.address())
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


def _study_picker() -> Study | None:
    wanted, study = choices.study_name(), session.current_study()
    if study is not None and wanted not in ("", study.name):
        news = (
            f"The study that was asked for is deleted or not open to you. This is “{study.name}”."
        )
        notices.outcomes().news = news
    if study is not None:
        names = [each.name for each in session.visible_studies()]
        st.session_state["study_picker"] = study.name
        st.selectbox(
            "Study",
            names,
            key="study_picker",
            on_change=lambda: session.choose_study(st.session_state["study_picker"]),
        )
    return study


def _is_listed(page: st.Page, study: Study | None) -> bool:
    needs_features = navigation.BY_NAME[page.url_path or "home"].needs_features
    return not needs_features or bool(study and study.scheme.features)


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
