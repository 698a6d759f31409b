"""The files of the import that this browser tab is working on."""

from functools import partial

import streamlit as st

from cctk.services.transfer import import_drafts
from cctk.services.transfer.import_drafts import Draft
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import actions, choices
from cctk.ui.text import plain
from cctk.ui.widgets import errors_shown

_DRAFT, _ROUND = "upload", "upload round"


def draft_name() -> str:
    """This tab's draft. The address holds its name, so that a reload finds it again."""
    name = str(st.session_state.setdefault(_DRAFT, choices.recall(_DRAFT, "")))
    if name != choices.recall(_DRAFT, ""):
        choices.remember(_DRAFT, name)
    return name


def ask_for_files(draft: Draft | None = None) -> None:
    """Start a draft, or add to one."""
    round_number = st.session_state.get(_ROUND, 0)
    uploads = st.file_uploader(
        "More files of this import"
        if draft
        else "Comments, ratings or labels, or a study's archive",
        accept_multiple_files=True,
        key=f"uploads {round_number}",
    )
    if not uploads:
        return
    with errors_shown():
        workspace, named = open_workspace(), [(file.name, file) for file in uploads]
        kept = (
            import_drafts.add_files(workspace, draft, named)
            if draft
            else import_drafts.start(workspace, named)
        )
        st.session_state[_DRAFT], st.session_state[_ROUND] = kept.name, round_number + 1
        st.rerun()


def show_files(draft: Draft) -> None:
    def start_over() -> None:
        import_drafts.discard(open_workspace(), draft)
        st.session_state[_DRAFT] = ""

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/draft: **{plain(', '.join(draft.files))}**", width="content")
        with st.popover("Add files", type="tertiary", key=f"add files {draft.files}"):
            ask_for_files(draft)
        actions.button("Start over", start_over, about=draft.name, type="tertiary")


def show_answers(draft: Draft) -> None:
    if not draft.answers:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(" ".join(answer.says for answer in draft.answers)))
        actions.button(
            "Take back the last answer",
            partial(import_drafts.take_back, draft),
            about=(draft.version, len(draft.answers)),
            type="tertiary",
            icon=":material/undo:",
        )
