"""The sidebar: the open study, the pages, the presentation switch, and signing in and out."""

import streamlit as st

from cctk.services import accounts
from cctk.services.studies import Study
from cctk.services.workspace import open_workspace
from cctk.settings import PACKAGE
from cctk.ui import choices, navigation, session
from cctk.ui.accounts import sign_in_link
from cctk.ui.text import plain

_SCRIPT = f"<script>{(PACKAGE / 'ui' / 'page.js').read_text()}</script>"


def draw(sections: dict[str, list[st.Page]]) -> None:
    st.logo(str(PACKAGE / "ui" / "logo.svg"))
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
            st.html(_SCRIPT, unsafe_allow_javascript=True)
        st.toggle(
            "Presentation",
            choices.is_presenting(),
            key=choices.PRESENTING_KEY,
            on_change=lambda: choices.set_presenting(st.session_state[choices.PRESENTING_KEY]),
            help="Blur comments until they are clicked, and hide annotators.",
        )
        _account(session.viewer())


def _study_picker() -> Study | None:
    study = session.current_study()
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
        st.html(f"You are visiting: nothing can be changed. {sign_in_link()}")
    elif viewer.session and st.button(
        plain(f"Sign out {viewer.session.name}"), icon=":material/logout:", type="tertiary"
    ):
        accounts.revoke(open_workspace(), viewer.session.pk)
        st.html(f"You are signed out. {sign_in_link()}")
        st.stop()
