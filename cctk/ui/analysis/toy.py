"""A toy study that can be edited, with the working from its ratings to α."""

import secrets
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from cctk.findings import toy_steps
from cctk.stats import prevalence
from cctk.stats.coefficients import COEFFICIENT_NAMES
from cctk.stats.labels import Floats
from cctk.stats.prevalence import Working
from cctk.ui.widgets import show_table

MOST_ANNOTATORS = 8
MOST_COMMENTS = 10

_GRID = st.components.v2.component(
    "toy_grid",
    html='<div class="grid"></div><div class="working"></div>',
    css=Path(__file__).with_name("toy_grid.css").read_text("utf-8"),
    js=Path(__file__).with_name("toy_grid.js").read_text("utf-8"),
)


@st.fragment
def show_toy(side: str, scenario: str) -> None:
    """One editable matrix, which starts as `scenario`."""
    key = f"toy {side}"
    if key not in st.session_state or f"{key} comments" not in st.session_state:
        _load(key, st.session_state.get(key, prevalence.scenario(scenario)))
    matrix = st.session_state[key]
    names = [
        name for name in prevalence.SCENARIOS if np.array_equal(matrix, prevalence.scenario(name))
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(names[0] if names else "Your own", anchor=False)
        _restarts(key)
    _sizes(key)
    _grid(key, matrix)
    _every_coefficient(prevalence.working(matrix), side)


def _load(key: str, matrix: Floats) -> None:
    st.session_state[key] = matrix
    # Not a count, or a new session would take over the browser's edited grid from the last.
    st.session_state[f"{key} load"] = secrets.token_hex(4)
    st.session_state[f"{key} annotators"], st.session_state[f"{key} comments"] = matrix.shape


def _resize(key: str) -> None:
    shape = st.session_state[f"{key} annotators"], st.session_state[f"{key} comments"]
    _load(key, prevalence.resized(st.session_state[key], *shape))


def _grid(key: str, matrix: Floats) -> None:
    """The ratings and their working. It is sent the working of each next click too, so that a click
    need not wait for the server."""
    load = st.session_state[f"{key} load"]
    grid = f"{key} grid {load}"

    def take() -> None:
        if st.session_state[f"{key} load"] == load:  # Or a later click has replaced this grid.
            sent = np.array(st.session_state[grid]["ratings"], dtype=float)
            st.session_state[key] = sent.reshape(matrix.shape)

    ratings = [[None if np.isnan(rating) else rating for rating in row] for row in matrix.tolist()]
    workings = {
        ",".join(map(str, each.counts.flat)): toy_steps.html(each)
        for each in map(prevalence.working, [matrix, *prevalence.turned(matrix)])
    }
    _GRID(key=grid, data={"ratings": ratings, "workings": workings}, on_ratings_change=take)


def _restarts(key: str) -> None:
    for name in prevalence.SCENARIOS:
        st.button(
            name,
            key=f"{key} {name}",
            on_click=_load,
            args=(key, prevalence.scenario(name)),
            icon=":material/restart_alt:",
            type="tertiary",
        )


def _sizes(key: str) -> None:
    with st.container(horizontal=True):
        for name, most in (("annotators", MOST_ANNOTATORS), ("comments", MOST_COMMENTS)):
            st.number_input(
                name.capitalize(), 1, most, key=f"{key} {name}", on_change=_resize, args=(key,)
            )


def _every_coefficient(working: Working, side: str) -> None:
    every = st.expander("Every coefficient", key=f"toy {side} every", on_change="rerun")
    if not every.open:
        return
    with every:
        found = working.agreement.coefficients
        rows = [(COEFFICIENT_NAMES[key], each.text(), each.n) for key, each in found.items()]
        show_table(pd.DataFrame(rows, columns=["Statistic", "Value", "n"]), f"toy study {side}")
