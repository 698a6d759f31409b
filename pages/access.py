"""Visitors, and researchers' accounts."""

from functools import partial

import streamlit as st

from cctk.errors import InputError
from cctk.services.study import access
from cctk.services.study.studies import Study
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import Workspace, open_workspace
from cctk.ui import actions
from cctk.ui.session import Viewer, base_url, current_study, start_page
from cctk.ui.text import moment, plain, show_finding


def visitors(study: Study) -> None:
    is_open = access.is_open_to_visitors(study)
    actions.control(
        st.toggle,
        f"Open “{plain(study.name)}” to visitors",
        stored=is_open,
        do=lambda wanted, seen: access.set_open_to_visitors(study, wanted, seen=seen),
        about=("visitors", study.pk),
        done=f"“{study.name}” is {'closed' if is_open else 'open'} to visitors.",
    )
    st.caption(
        f"Anyone who reaches {plain(base_url())} can then read its comments, analysis and results "
        "and try its demo. They see no annotators and change nothing. They do see parents, so "
        "keep it closed while people are rating without context."
    )


def add_account(workspace: Workspace) -> None:
    def add(typed: actions.Values, _seen: actions.Values) -> None:
        if typed["password"] != typed["again"]:
            raise InputError("The two passwords differ. Type them again.")
        accounts.add(workspace, typed["name"], typed["password"])

    with actions.form("account", border=True, width=480) as form:
        form.ask("name", st.text_input, "Name", autocomplete="username")
        for name, label in {"password": "Password", "again": "Password again"}.items():
            form.ask(name, st.text_input, label, type="password", autocomplete="new-password")
        form.submit("Make the account", add, done="The account is made.", type="primary")


def researchers(workspace: Workspace, viewer: Viewer) -> None:
    sessions = accounts.sessions(workspace)
    for name, created_at in accounts.creation_times(workspace).items():
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{plain(name)}**", width="stretch")
                if not (viewer.session and viewer.session.name == name):
                    actions.button(
                        "Remove",
                        partial(accounts.remove, workspace, name, seen=created_at),
                        about=("account", name, created_at),
                        confirm=f"{name} is signed out everywhere, and can no longer sign in. "
                        "No study is touched.",
                        done=f"The account of {name} is removed.",
                    )
            for session in (session for session in sessions if session.name == name):
                _session(workspace, session, is_mine=session == viewer.session)
    st.caption("A forgotten password is set anew on the server, with `cctk account reset NAME`.")


def _session(workspace: Workspace, session: accounts.Session, *, is_mine: bool) -> None:
    span = f"Signed in {moment(session.created_at)}, until {moment(session.expires_at)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{span} (this browser)" if is_mine else span)
        if not is_mine:
            actions.button(
                "Revoke",
                partial(accounts.revoke, workspace, session.pk),
                about=session,
                done=f"{session.name} is signed out of that browser.",
                type="tertiary",
            )


viewer = start_page("access")
workspace = open_workspace()

if not accounts.names(workspace):
    show_finding("This workspace has no account, so it opens only on this machine.")
    st.write(
        "To let annotators, colleagues or a read-only audience in from elsewhere, make an "
        "account. Then start the app with `cctk serve --host 0.0.0.0`, or behind a proxy with "
        "`cctk serve --public-url URL`."
    )
    add_account(workspace)
    st.stop()

st.subheader("Visitors", anchor=False)
if study := current_study():
    visitors(study)
else:
    st.caption("Once there is a study, you can open it to a read-only audience here.")

st.subheader("Researchers", anchor=False)
researchers(workspace, viewer)
with st.expander("Add a researcher"):
    add_account(workspace)
