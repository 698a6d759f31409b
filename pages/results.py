"""How well each run does, and where it fails."""

import streamlit as st

from cctk.findings.results import caveats
from cctk.findings.results import level_results as levels
from cctk.services.runs import comparable
from cctk.ui import choices
from cctk.ui.results import closer_looks, level_view, overview_controls
from cctk.ui.results.no_results import require_runs
from cctk.ui.session import require_study, start_page
from cctk.ui.text import show_finding

TABS = {
    "Curves and tables": overview_controls.draw,
    "Threshold": closer_looks.threshold,
    "Slices": closer_looks.sliced,
    "Compare": closer_looks.compared,
    "Comments": closer_looks.listed,
}

start_page("results")
runs = require_runs(require_study(), "No model has been trained on this study yet.")
show_finding(comparable.finding(runs))
st.caption(caveats.legend(runs))
with st.container():
    for note in caveats.notes(runs):
        st.warning(note)

shown = ({"Levels": level_view.draw} if levels.among(runs) else {}) | TABS
tabs = choices.tabs(list(shown), key="results_tab")
for tab, draw in zip(tabs, shown.values(), strict=True):
    if tab.open:
        with tab:
            draw(runs)
