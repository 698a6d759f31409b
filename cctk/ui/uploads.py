"""Uploaded files, which the server reads itself or hands to a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cctk.formats.files import READABLE
from cctk.services.background import job_files
from cctk.services.scoring.model_jobs import Upload
from cctk.services.workspace.workspace import open_workspace
from cctk.ui.session import viewer
from cctk.ui.text import plain

_KEPT_SECONDS = 3600


def kept(label: str, *, key: str, **options: Any) -> list[UploadedFile]:
    """An upload box whose files outlast a reload and a change of page, for an hour.

    They wait in the server's memory, for the sign-in that gave them. `options` go to the box.
    """
    owner = (open_workspace().db.name, repr(viewer().session), key)

    def in_box() -> list[UploadedFile]:
        given = st.session_state.get(key) or []
        return given if isinstance(given, list) else [given]

    def keep() -> None:
        _earlier.clear(*owner)
        _earlier(*owner).extend(in_box())

    st.file_uploader(label, key=key, on_change=keep, **options)
    with st.container(horizontal=True, vertical_alignment="center"):
        if files := in_box():
            return files
        if files := list(_earlier(*owner)):
            names = ", ".join(each.name for each in files)
            st.caption(plain(f"Kept from before, until the next upload here: {names}"))
            st.button("Clear", key=f"clear {key}", on_click=keep, type="tertiary")
    return files


@st.cache_resource(ttl=_KEPT_SECONDS, max_entries=60, show_spinner=False)
def _earlier(database: str, session: str, key: str) -> list[UploadedFile]:
    return []


@contextmanager
def saved(*uploads: UploadedFile) -> Iterator[list[Path]]:
    """The files on disk under their own names, until the block ends."""
    # Two tabs may read one kept file at once, so each gets a stream of its own.
    named = [(upload.name, BytesIO(upload.getvalue())) for upload in uploads]
    paths = job_files.save_uploads(open_workspace(), named) if named else []
    try:
        yield paths
    finally:
        job_files.discard(paths)


def for_job(label: str) -> Upload | None:
    file = st.file_uploader(label, READABLE, key=label)
    return Upload(file.name, file.getvalue()) if file else None
