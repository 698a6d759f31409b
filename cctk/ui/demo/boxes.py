"""Two text boxes that report each key. Streamlit's `live` input holds only one line."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from pydantic import BaseModel

from cctk.services.scoring.demo import MAX_CHARACTERS
from cctk.services.study.studies import Study

_component = st.components.v2.component(
    "demo_boxes",
    js=Path(__file__).with_name("boxes.js").read_text("utf-8"),
    isolate_styles=False,
)


class Typed(BaseModel):
    """One version of what the boxes hold."""

    id: str = ""
    text: str = ""
    parent: str = ""
    words: bool = True
    """False while a long text is being typed, whose words would hold up the next score."""
    is_example: bool = False
    """Drawn unasked, so it gives way to whatever the browser holds."""


def show(
    study: Study, held: Typed, on_key: Callable[[Typed], None], *, is_drawn: bool, presenting: bool
) -> None:
    """`held` is the version that the server has. A drawn one replaces what was typed."""
    key = f"demo boxes {study.pk}"
    data = held.model_dump() if is_drawn else {"id": held.id}
    storage = f"cctk demo {study.pk} {study.name}"
    _component(
        key=key,
        data=data | {"storage": storage, "limit": MAX_CHARACTERS, "presenting": presenting},
        on_typed_change=lambda: on_key(Typed(**st.session_state[key]["typed"])),
    )
