"""A saved model on HateCheck, its card, and its export."""

import streamlit as st

from cctk.services.scoring import saved_models
from cctk.ui import choices
from cctk.ui.results import audit_view, controls
from cctk.ui.results.no_results import NO_MODEL, require_runs
from cctk.ui.session import require_study, start_page

start_page("audit")
model = controls.pick_model(
    require_runs(require_study(), NO_MODEL, saved_models.can_predict), "audit"
)
if model.run.study.is_sample:
    st.caption(saved_models.SAMPLE_WARNING)

tested, card = choices.tabs(["HateCheck", "Model card and export"], key="audit_tab")
if card.open:
    with card:
        audit_view.show_card(model)
else:
    with tested:
        audit_view.show_audit(model)
