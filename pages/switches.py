"""Whether context changed labels by more than noise would, and which ones."""

import streamlit as st

from cctk.findings import switches as findings
from cctk.findings.contents import completeness
from cctk.findings.switch_summary import summary
from cctk.services.study import switched
from cctk.services.study.selection import Selection
from cctk.ui import choices
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show, show_side_by_side, show_summary
from cctk.ui.analysis.live import live
from cctk.ui.analysis.switch_browser import browse
from cctk.ui.session import require_study, start_page, stop_empty

start_page("switches")
study = require_study()
current = live(study)
if len(current.data.arms) == 1:
    stop_empty("This study has one arm, so no label can switch. Add the other.", "study_setup")
selection = filters.choose(current, findings.method(current.data), codings=False)
selected = current.selected(selection)
report = selected.switches
show_summary(summary(report), leading=2)
if not report.compared:
    if selection != Selection():
        stop_empty("Widen the filters.")
    stop_empty("Have both arms rate the same comments.", "invite", "import_data")

effect, comments = choices.tabs(["The effect", "Switched comments"], key="switches_tab")
with effect:
    if figures := findings.rating_figures(selected):
        show_side_by_side(*figures)
    show(findings.effect_table(report))
    show_side_by_side(findings.flow_figure(report), findings.label_table(report))
    if figures:
        st.caption(completeness(selected.data))

with comments:
    if report.switched:
        browse(
            study, current.computed(f"switched {selection}", lambda: switched.switched(selected))
        )
    else:
        st.info("Every comment has the same label in both arms, so there is none to read.")
