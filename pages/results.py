"""How well each run does, and where it fails."""

import streamlit as st

from cctk.services.results import caveats, levels, standing
from cctk.ui import choices
from cctk.ui.results import explore, level_runs, overview
from cctk.ui.results.waiting import require_runs
from cctk.ui.session import require_study, start_page
from cctk.ui.text import show_finding

TABS = {
    "Curves and tables": overview.draw,
    "Threshold": explore.threshold,
    "Slices": explore.sliced,
    "Compare": explore.compared,
    "Comments": explore.listed,
}

start_page("results")
runs = require_runs(require_study(), "No model has been trained on this study yet.")
show_finding(standing.finding(runs))
st.caption(caveats.legend(runs))
with st.container():
    for note in caveats.notes(runs):
        st.warning(note)

shown = ({"Levels": level_runs.draw} if levels.among(runs) else {}) | TABS
tabs = choices.tabs(list(shown), key="results_tab")
for tab, draw in zip(tabs, shown.values(), strict=True):
    if tab.open:
        with tab:
            draw(runs)
