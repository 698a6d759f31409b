"""A saved model on HateCheck, its card, and its export."""

import streamlit as st

from cctk.services.scoring import models
from cctk.ui import choices
from cctk.ui.results import audit, controls
from cctk.ui.results.waiting import NO_MODEL, require_runs
from cctk.ui.session import require_study, start_page

start_page("audit")
model = controls.pick_model(require_runs(require_study(), NO_MODEL, models.can_score), "audit")
if model.run.study.is_sample:
    st.caption(models.SAMPLE_WARNING)

tested, card = choices.tabs(["HateCheck", "Model card and export"], key="audit_tab")
if card.open:
    with card:
        audit.show_card(model)
else:
    with tested:
        audit.show_audit(model)
