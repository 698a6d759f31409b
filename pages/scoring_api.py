"""Serve a run to programs that speak the Perspective API."""

import streamlit as st

from cctk.services import runs
from cctk.services.results.standing import best_first
from cctk.services.scoring import models
from cctk.ui.results import scoring_api
from cctk.ui.results.waiting import NO_MODEL
from cctk.ui.session import link_to, require_study, start_page

start_page("scoring_api")
study = require_study()
scoring_api.show_published(study.workspace)

if usable := best_first(filter(models.can_score, runs.all_runs(study))):
    scoring_api.publish(usable)
else:
    st.info(NO_MODEL)
    link_to("training", "Go to Training")

scoring_api.manage_keys(study.workspace)
scoring_api.show_usage()
