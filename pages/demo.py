"""Score a comment with several models, with and without its parent."""

import streamlit as st

from cctk.services.scoring import saved_models
from cctk.ui import choices
from cctk.ui.results import demo_view, job_forms
from cctk.ui.results.no_results import NO_MODEL, require_runs
from cctk.ui.session import require_study, start_page
from cctk.ui.widgets import errors_shown

viewer = start_page("demo")
study = require_study()
runs = require_runs(study, NO_MODEL, saved_models.can_predict)
if study.is_sample:
    st.caption(saved_models.SAMPLE_WARNING)

if viewer.can_change:
    # Both tabs are always drawn, so that neither loses what was typed or uploaded.
    one, many = choices.tabs(["One comment", "A file"], key="demo_tab")
    with many, errors_shown():
        job_forms.score_file(runs)
    with one:
        demo_view.draw(runs, scoring=bool(one.open))
else:
    demo_view.draw(runs)
