"""Why agreement can be high while α is low. Made to be projected."""

from typing import Any

import numpy as np
import streamlit as st

from cctk.charts.paradox_charts import RAREST, Mark, curves
from cctk.findings import paradox
from cctk.services.study.selection import Selection
from cctk.stats.coefficients import COEFFICIENT_NAMES
from cctk.stats.prevalence import SCENARIOS, expected_coefficients
from cctk.ui import choices
from cctk.ui.analysis.live import live
from cctk.ui.analysis.toy import show_toy
from cctk.ui.charts import show_chart
from cctk.ui.session import current_study, show_sample_notice, start_page
from cctk.ui.text import show_finding, show_text
from cctk.wording import figure


def share(label: str, key: str, least: float, most: float, default: float) -> float:
    """Asked for as a percentage."""
    scale: dict[str, Any] = {"min_value": least, "max_value": most, "step": 0.5, "format": "%.1f%%"}
    return float(choices.kept(st.slider, label, key=key, default=default, **scale)) / 100


def toy_study() -> None:
    show_finding(
        "Most pairs of ratings agree in both scenarios. α asks something else: do the few toxic "
        "ratings fall on the same comments more often than chance would put them there?"
    )
    st.caption(
        "Rows are annotators and columns are comments. "
        "Click a rating to turn it from 0 (non-toxic) to 1 (toxic) to missing. "
        "**Do** is the disagreement observed among the ratings of each comment, and **De** is the "
        "disagreement expected if all ratings were paired at random. α = 1 − Do/De."
    )
    sides = zip(("left", "right"), SCENARIOS, st.columns(2, gap="large"), strict=True)
    for side, scenario, column in sides:
        with column:
            show_toy(side, scenario)


@st.fragment
def sliders_and_curves(marks: list[Mark]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        prevalence = share("Toxic comments", "prevalence", RAREST * 100, 50.0, 5.0)
    with right:
        accuracy = share("Ratings that are right", "accuracy", 50.0, 100.0, 92.0)
    expected = expected_coefficients(np.array([prevalence]), accuracy)
    with st.container(horizontal=True):
        for key, [value] in expected.items():
            st.metric(COEFFICIENT_NAMES[key], figure(value), width=150)
    show_chart(curves(prevalence, accuracy, marks), "prevalence paradox")


def rarity() -> None:
    show_finding(
        "The annotators stay as accurate, and agree as often, all along this plot. Yet unless "
        "they are perfect, α and κ fall as toxic comments get rarer, because more and more of the "
        "toxic ratings are mistakes."
    )
    marks = []
    if study := current_study():
        show_sample_notice(study)
        current = live(study)
        marks = current.computed("marks", lambda: paradox.marks(current.selected(Selection())))
    sliders_and_curves(marks)
    show_text(paradox.summary(marks) if study else "Open a study to see it marked here.")
    st.caption(
        "The curves are expected values for 5,000 ratings, each right with the same chance. "
        "At that size α and κ all but coincide."
    )


start_page("paradox")
parts = {"A toy study": toy_study, "As toxic comments get rarer": rarity}
for tab, draw in zip(choices.tabs(list(parts), key="paradox_tab"), parts.values(), strict=True):
    if tab.open:
        with tab:
            draw()
