"""How well each run does, and where it fails."""

from functools import partial

import streamlit as st

from cctk.findings.results import headline, section
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.llm import views
from cctk.ui.results.controls import require_runs
from cctk.ui.results.slots import SLOTS
from cctk.ui.session import require_study, start_page

start_page("results")
study = require_study()
runs = require_runs(study, "No model has been trained on this study yet.", instead=views.in_results)
with st.container():  # The tabs keep their place, and what is open, when a caution appears.
    show_blocks(headline.blocks(runs))
show_blocks(section.body(runs), {name: partial(draw, runs) for name, draw in SLOTS.items()})
views.in_results(study)
