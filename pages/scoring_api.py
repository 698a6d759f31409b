"""Serve a run to programs that speak the Perspective API."""

import streamlit as st

from cctk.services.runs import runs
from cctk.services.runs.comparable import best_first
from cctk.services.scoring import publishing, saved_models
from cctk.ui.results import api_forms
from cctk.ui.results.no_results import NO_MODEL
from cctk.ui.session import link_to, require_study, start_page
from cctk.ui.widgets import errors_shown

start_page("scoring_api")
study = require_study()
now = publishing.published(study.workspace)
api_forms.show_published(study.workspace, now)

if usable := best_first(filter(saved_models.can_predict, runs.all_runs(study))):
    with errors_shown():
        api_forms.publish(usable, now)
else:
    st.info(NO_MODEL)
    link_to("training", "Go to Training")

api_forms.manage_keys(study.workspace)
api_forms.show_usage()
