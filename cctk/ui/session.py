"""Who is looking, and at which study. Every page starts here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from cctk import settings
from cctk.services.study import access
from cctk.services.study.access import Role
from cctk.services.study.studies import SAMPLE_NOTICE, Study
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import choices, navigation, notices
from cctk.ui.server import prefix
from cctk.ui.text import plain


@dataclass(frozen=True)
class Viewer:
    role: Role
    session: accounts.Session | None
    presenting: bool
    """Comments are blurred until clicked, and annotators are hidden."""

    @property
    def can_change(self) -> bool:
        return self.role == Role.RESEARCHER

    @property
    def sees_annotators(self) -> bool:
        return self.can_change and not self.presenting


def viewer() -> Viewer:
    """The researcher or visitor at this page. For anyone else the page ends here."""
    cookies, headers = _handshake()
    identity = access.identify(open_workspace(), cookies, is_local=access.LOCAL_HEADER in headers)
    if identity.role not in (Role.RESEARCHER, Role.VISITOR):
        _refuse()
    return Viewer(identity.role, identity.session, choices.is_presenting())


def start_page(name: str, title: str | None = None) -> Viewer:
    """Check that the viewer may open this page, and draw its title."""
    looking = viewer()
    if not navigation.allows(looking, name):
        _refuse()
    st.title(title or navigation.BY_NAME[name].title, anchor=False)
    notices.show(name)
    return looking


def visible_studies() -> list[Study]:
    return access.studies_for(open_workspace(), viewer().role)


def current_study() -> Study | None:
    """The study chosen in the sidebar or named in the address, or else the newest."""
    studies = visible_studies()
    wanted = choices.study_name()
    study = next((s for s in studies if s.name == wanted), studies[-1] if studies else None)
    choose_study(study.name if study else "")
    return study


def choose_study(name: str) -> None:
    """Make this the open study. The sidebar follows at the next rerun."""
    st.session_state[choices.STUDY_KEY] = name


def require_study() -> Study:
    """The open study, with its notice if it is the sample. Without one the page ends here."""
    study = current_study()
    if study is None:
        stop_empty("There is no study yet. Open the sample, or import a file.", "home")
    show_sample_notice(study)
    return study


def show_sample_notice(study: Study) -> None:
    if study.is_sample:
        st.info(SAMPLE_NOTICE, icon=":material/science:")


def link_to(name: str, label: str | None = None) -> None:
    """A link to another page, if the viewer may open it."""
    if navigation.allows(viewer(), name):
        st.page_link(navigation.page(name), label=label, query_params=choices.address())


def stop_empty(message: str, *next_pages: str) -> NoReturn:
    """End a page that has nothing to show. The message is Markdown, and says what to do next."""
    st.info(message)
    with st.container(horizontal=True):
        for name in next_pages:
            link_to(name, f"Go to {navigation.BY_NAME[name].title}")
    st.stop()


def base_url() -> str:
    """The app's address as other people should be given it, without a trailing slash."""
    scheme, _, host, *_ = (st.context.url or "http://localhost:8501").split("/")
    return settings.public_url() or f"{scheme}//{host}{prefix()}"


def _handshake() -> tuple[Mapping[str, str], Mapping[str, str]]:
    return st.context.cookies, st.context.headers


def sign_in_link() -> str:
    return f'<a href="{prefix()}/sign-in" target="_self">Sign in</a>'


def _refuse() -> NoReturn:
    if done := notices.outcomes().done:  # Signing out and making the first account both end here.
        st.success(plain(done))
    else:
        st.error("This page is for researchers, and you are not signed in.")
    st.html(f"{sign_in_link()} to go on.")
    st.stop()
