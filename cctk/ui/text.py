"""Users' text on a page. Streamlit reads Markdown in most calls, and would alter it."""

import re
from datetime import UTC, datetime

import streamlit as st

from cctk.wording import markup

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# After Markdown's own escapes, Streamlit still turns these into links, emoji, icons and arrows.
_STILL_READ = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[->=])", re.I)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Markdown that shows as `text` was typed: for labels, captions, options and alerts."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _STILL_READ.sub(_WORD_JOINER, str(text)))
    return "  \n".join(line.strip() for line in escaped.splitlines())


def show_text(text: str) -> None:
    st.html(markup(text))


def show_finding(sentence: str) -> None:
    """The plain sentence that a page or section leads with."""
    st.html(markup(sentence, "cctk-finding"))


def duration(seconds: float) -> str:
    """A rough length of time, such as `40 s`, `12 min` or `2.5 h`."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def moment(timestamp: float) -> str:
    """Such as `3 Mar 2026, 14:05 UTC`."""
    when = datetime.fromtimestamp(timestamp, UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"
