"""Serve a run to programs that speak the Perspective API."""

import streamlit as st

from cctk.services import runs
from cctk.services.results.standing import best_first
from cctk.services.scoring import models, publishing
from cctk.ui.results import scoring_api
from cctk.ui.results.waiting import NO_MODEL
from cctk.ui.session import link_to, require_study, start_page
from cctk.ui.widgets import errors_shown

start_page("scoring_api")
study = require_study()
now = publishing.published(study.workspace)
scoring_api.show_published(study.workspace, now)

if usable := best_first(filter(models.can_score, runs.all_runs(study))):
    with errors_shown():
        scoring_api.publish(usable, now)
else:
    st.info(NO_MODEL)
    link_to("training", "Go to Training")

scoring_api.manage_keys(study.workspace)
scoring_api.show_usage()
