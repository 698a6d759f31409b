"""This browser tab's draft: its files, the study that they go into, and the answers so far."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from cctk.bundles import archive_file
from cctk.errors import CctkError, describe, for_page
from cctk.schemes.scheme import DEFAULT_SCHEME
from cctk.schemes.scheme_files import BUILT_IN
from cctk.services.study.studies import Study
from cctk.services.transfer import import_drafts, imports
from cctk.services.transfer.import_drafts import Draft
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import actions, choices, notices
from cctk.ui.session import visible_studies
from cctk.ui.text import plain
from cctk.ui.widgets import errors_shown

_DRAFT, _ROUND = "upload", "upload round"
_FROM_THE_FILES, _OWN_FILE = "The files' own scale", "My own file"
_LANGUAGES = ("en", "es", "pt", "fr", "de", "el", "ar")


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


def ask_study(draft: Draft) -> Study | None:
    """Ask which study the files go into. Returns it if it exists, and None if it is new."""
    known = {study.name: study for study in visible_studies()}
    wants_file = False
    with st.container(horizontal=True):
        choose(
            draft,
            "Into the study",
            [draft.study, draft.paths[0].stem, *known],
            draft.study,
            partial(_choose_study, draft, known),
            accept_new_options=True,
            help="Choose a study to add to, or type the name of a new one.",
        )
        if draft.study not in known and not is_archive(draft):
            wants_file = _ask_scheme(draft)
            choose(
                draft,
                "Language",
                [None, *_LANGUAGES],
                draft.options.language,
                lambda code: import_drafts.answer(
                    draft, f"The language is {code or 'that of the scheme'}.", language=code
                ),
                format_func=lambda code: code or "As the scheme says",
                accept_new_options=True,
                help="Of the comments. Type any other code, such as pt-br.",
            )
    if wants_file:
        upload = st.file_uploader("The scheme's file", ".toml", key=f"scheme file {draft.version}")
        if upload is None:
            st.stop()
        import_drafts.keep_scheme(open_workspace(), draft, upload.name, upload)
        st.rerun()
    return known.get(draft.study)


def is_archive(draft: Draft) -> bool:
    return any(map(archive_file.is_archive, draft.paths))


def scheme_roles(draft: Draft, study: Study | None) -> list[str]:
    """The roles that name a code or a feature of the scheme that the files are read with."""
    try:
        scheme = imports.scheme_of(study, draft.options)
    except CctkError:  # The preview says what is wrong with it.
        return []
    counts = [f"count:{code}" for code in scheme.raw_codes]
    return [*counts, *(f"feature:{name}" for name in scheme.feature_names)]


def _choose_study(draft: Draft, known: dict[str, Study], name: str) -> None:
    draft = import_drafts.choose_study(draft, name)
    if draft.study in known and (draft.options.scheme or draft.options.language):
        says = "The study keeps its own scheme and language."
        import_drafts.answer(draft, says, scheme=None, language=None)


def _ask_scheme(draft: Draft) -> bool:
    """Ask for the scheme. Returns whether the researcher chose to upload one."""
    options, key = draft.options, f"wants a scheme file {draft.version}"

    def save(name: str) -> None:
        st.session_state[key] = name == _OWN_FILE
        if name in BUILT_IN:
            own_scale = {"scale": None, "toxic_from": None, "recode": ()} if options.span else {}
            import_drafts.answer(draft, f"The scheme is {name}.", scheme=name, **own_scale)

    default = _FROM_THE_FILES if options.span else DEFAULT_SCHEME
    choose(
        draft,
        "Scheme",
        [*BUILT_IN, _OWN_FILE],
        Path(options.scheme).name if options.scheme else default,
        save,
        help="cctk rates a comment with and without its parent. detoxis grades it in its thread, "
        "with features. A scheme cannot change later.",
    )
    return bool(st.session_state.get(key))


def choose(
    draft: Draft,
    label: str,
    offered: Sequence[Any],
    value: Any,
    save: Callable[[Any], object],
    *,
    about: str = "",
    **options: Any,
) -> None:
    """A box that saves at once. Its label is plain text, and `about` tells equal labels apart."""
    key = f"{label} {about} {draft.version}"
    offered = list(dict.fromkeys([*offered, value]))

    def changed() -> None:
        try:
            save(st.session_state[key])
        except (CctkError, OSError) as error:
            notices.outcomes().refusal = for_page(describe(error))

    st.selectbox(plain(label), offered, offered.index(value), key=key, on_change=changed, **options)
