"""Links and keys that have just been made. Only their hashes are stored, so they wait in memory."""

import time
from typing import Any

import streamlit as st

from cctk.services.workspace.workspace import open_workspace
from cctk.ui.session import viewer

KEPT_SECONDS = 3600
NOTICE = "Copy these now. They are not stored, and show here for an hour at most."


class Shelf:
    """One researcher's secrets of one kind. It outlasts a reload, but not the server."""

    def __init__(self) -> None:
        self._items: list[tuple[float, Any]] = []

    def add(self, item: object) -> None:
        self._items.append((time.time() + KEPT_SECONDS, item))

    def items(self) -> list[Any]:
        self._items = [(until, item) for until, item in self._items if until > time.time()]
        return [item for _, item in self._items]


def shelf(name: str) -> Shelf:
    return _shelf(open_workspace().db.name, repr(viewer().session), name)


@st.cache_resource(max_entries=200, show_spinner=False)
def _shelf(database: str, session: str, name: str) -> Shelf:
    return Shelf()
