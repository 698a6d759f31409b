"""A file that a worker writes: its button, its progress and its download."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cctk.exports import prepared
from cctk.services.study.studies import Study
from cctk.ui import actions
from cctk.ui.following import follow
from cctk.ui.text import plain, show_finding
from cctk.ui.widgets import offer_file, rerun_on_change


def prepare_file(
    label: str,
    study: Study,
    kind: str,
    name: str,
    *,
    button_in: DeltaGenerator | None = None,
    advice: str = "",
    **options: Any,
) -> None:
    """`options` go to `prepared.queue`. Where it has `button_in`, it is not the main button."""
    latest = partial(prepared.latest, study, kind, name, **options)
    job, state = latest()
    with button_in or st.container():
        actions.button(
            label,
            partial(prepared.queue, study, kind, name, **options),
            about=(study.pk, name, options),
            disabled=bool(job and not job.is_over),
            type="secondary" if button_in or state in ("current", "overtaken") else "primary",
        )
    if state == "outdated":
        st.info(plain(f"The study has changed since {name} was last prepared. Prepare it again."))
    elif state == "gone":
        st.info(plain(f"{name} is no longer kept. Prepare it again."))
    elif done := follow(job, f"The {kind} of “{study.name}”"):
        path, rows = prepared.path_of(done), done.result["rows"]
        size = f"{max(path.stat().st_size / 1e6, 0.1):,.1f} MB"
        show_finding(f"{name} is ready: {size if rows is None else f'{rows:,} rows, {size}'}.")
        if state == "overtaken":
            st.warning("People are rating. The file lacks all that has changed since it was made.")
        offer_file("Download", path.read_bytes, name, type="primary")
        if notes := [*filter(None, [advice]), *done.result.get("notes", ())]:
            st.caption(plain(" ".join(notes)))
        rerun_on_change(latest, (job, state))
