"""What came of this browser tab's actions."""

from collections import Counter
from dataclasses import dataclass, field

import streamlit as st

from cctk.ui.text import plain


@dataclass
class Outcomes:
    """Kept in a plain object, since Streamlit may end a run at any use of `st.session_state`."""

    times_done: Counter[str] = field(default_factory=Counter)
    """By the action's name."""
    done: str = ""
    refusal: str = ""
    news: str = ""
    """What the viewer should know, though they did not cause it."""
    page: str = ""


def outcomes() -> Outcomes:
    found: Outcomes = st.session_state.setdefault("outcomes", Outcomes())
    return found


def show(page: str) -> None:
    """Success is said once. A refusal stays in view until it is closed, or another page opens."""
    last = outcomes()
    if last.page != page:
        last.page, last.refusal = page, ""
    with st.container(key="refusal", horizontal=True, vertical_alignment="center", wrap=False):
        if last.refusal:
            st.error(plain(last.refusal), icon=":material/error:")
            st.button("Dismiss", on_click=setattr, args=(last, "refusal", ""), type="tertiary")
    if last.news:
        st.toast(plain(last.news), icon=":material/info:", duration="infinite")
        last.news = ""
    if last.done:
        st.toast(plain(last.done), icon=":material/check:")
        last.done = ""
