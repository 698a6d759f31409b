"""Each annotator against the others of their arm."""

import streamlit as st

from cctk.findings import annotators
from cctk.schemes.scheme import ARM_NAMES
from cctk.ui import choices
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show, show_side_by_side
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import show_finding

named = start_page("annotators").sees_annotators
current = live(require_study())
if (current.data.all_ratings["annotator_pk"] < 0).all():
    advice = "Invite annotators, or import ratings with an annotator column."
    stop_empty(f"{annotators.NOBODY_KNOWN} {advice}", "invite", "import_data")

selection = filters.choose(current, annotators.METHOD)
groups = current.computed(
    f"annotators {selection} {named}",
    lambda: annotators.groups(current.selected(selection), named=named),
)
if not groups:
    stop_empty("No known annotator's rating is left. Widen the filters.")

arms = [ARM_NAMES[group.arm] for group in groups]
places = choices.tabs(arms, key="annotators_tab") if len(arms) > 1 else [st.container()]
for group, place in zip(groups, places, strict=True):
    with place:
        show_finding(annotators.summary(group))
        if group.has_overlap:
            show_side_by_side(annotators.severity_figure(group), annotators.pair_figure(group))
        show(annotators.table(group))
