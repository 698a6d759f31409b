"""A box that shows part of a draft, and saves a change to it at once."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from cctk.errors import CctkError, describe, for_page
from cctk.services.transfer.import_drafts import Draft
from cctk.ui import notices
from cctk.ui.text import plain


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
    """The label is plain text, and `about` tells apart boxes that have the same one."""
    key = f"{label} {about} {draft.version}"
    offered = list(dict.fromkeys([*offered, value]))

    def changed() -> None:
        try:
            save(st.session_state[key])
        except (CctkError, OSError) as error:
            notices.outcomes().refusal = for_page(describe(error))

    st.selectbox(plain(label), offered, offered.index(value), key=key, on_change=changed, **options)
