"""How far annotators agree, in each arm and between them."""

import streamlit as st

from cctk.findings import agreement, features
from cctk.findings.contents import completeness
from cctk.ui import choices
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show, show_summary
from cctk.ui.analysis.live import live
from cctk.ui.session import link_to, require_study, start_page, stop_empty
from cctk.ui.widgets import offer_table

start_page("agreement")
current = live(require_study())
if current.data.all_ratings.empty:
    stop_empty(
        f"{agreement.NO_RATINGS} Invite annotators, or import some.", "invite", "import_data"
    )

selected = current.selected(filters.choose(current, agreement.method(current.data)))
report = selected.agreement
show_summary(agreement.summary(report, selected.data.arms))
st.caption(completeness(selected.data))
if not report.has_overlap:
    stop_empty("Agreement needs two ratings of one comment. Collect more, or widen any filters.")

has_two_arms, is_graded = (
    agreement.has_two_arms(selected.data),
    selected.data.study.scheme.is_graded,
)
asked = {"Between the arms": has_two_arms, "Each question": is_graded}
names = ["Coefficients", *(name for name, is_shown in asked.items() if is_shown)]
names += ["Code by code", "Disputed comments"]
coefficients, *optional, codes, comments = choices.tabs(names, key="agreement_tab")
with coefficients:
    show(agreement.figure(report), agreement.table(report))
    link_to("paradox", "See how agreement can be high while α is low")
if has_two_arms:
    with optional[0]:
        show(agreement.between_table(selected))
if is_graded:
    with optional[-1]:
        show(*(block for arm in features.of(selected) for block in arm.agreement()))
with codes:
    show(agreement.coincidence_figure(report))
    offer_table(agreement.coincidence_table(report).frame, "coincidences")
    show(agreement.specific_table(report))
with comments:
    for arm in report.rated_arms:
        show(agreement.disputed_table(selected, arm))
    link_to("adjudicate", "Settle the disagreements")
