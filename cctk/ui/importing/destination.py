"""Which study the files go into, and how a new one starts."""

from functools import partial
from pathlib import Path

import streamlit as st

from cctk.bundles import archive_file
from cctk.errors import CctkError
from cctk.schemes.scheme import DEFAULT_SCHEME
from cctk.schemes.scheme_files import BUILT_IN
from cctk.services.study.studies import Study
from cctk.services.transfer import import_drafts, imports
from cctk.services.transfer.import_drafts import Draft
from cctk.services.workspace.workspace import open_workspace
from cctk.ui.importing import fields
from cctk.ui.session import visible_studies

_FROM_THE_FILES, _OWN_FILE = "The files' own scale", "My own file"
_LANGUAGES = ("en", "es", "pt", "fr", "de", "el", "ar")


def ask_study(draft: Draft) -> Study | None:
    """Ask which study the files go into. Returns it if it exists, and None if it is new."""
    known = {study.name: study for study in visible_studies()}
    wants_file = False
    with st.container(horizontal=True):
        fields.choose(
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
            fields.choose(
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
    fields.choose(
        draft,
        "Scheme",
        [*BUILT_IN, _OWN_FILE],
        Path(options.scheme).name if options.scheme else default,
        save,
        help="cctk rates a comment with and without its parent. detoxis grades it in its thread, "
        "with features. A scheme cannot change later.",
    )
    return bool(st.session_state.get(key))
