import streamlit as st

from cctk.services.annotation import monitor
from cctk.ui.annotation import completion, people_table
from cctk.ui.session import require_study, start_page
from cctk.ui.widgets import show_method

viewer = start_page("monitor")
study = require_study()

completion.live(study)
show_method(
    "A comment is complete in an arm once it has the target of ratings there, imported ones "
    f"included. Pace is over the last {monitor.PACE_MINUTES} minutes, and the time left "
    "assumes that it holds. Someone is working while they hold comments and are not idle. "
    "The people needed are a minimum: it assumes that everyone goes on to their cap or to "
    "the end. Gold accuracy has a 95% Wilson interval."
)

st.subheader("Annotators", anchor=False)
if viewer.sees_annotators:
    people_table.section(study)
else:
    st.caption("Annotators are hidden during a presentation.")
