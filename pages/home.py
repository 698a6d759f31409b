from functools import partial

import streamlit as st

from cctk.findings.contents import subject
from cctk.services import overview
from cctk.services.study.selection import Selection
from cctk.services.transfer import cat
from cctk.ui import home
from cctk.ui.analysis.live import live
from cctk.ui.session import current_study, show_sample_notice, start_page
from cctk.ui.text import plain
from cctk.ui.widgets import rerun_on_change

viewer = start_page("home", "Does seeing the conversation change what people call toxic?")
study = current_study()
if study is None:
    st.write(
        "One group rates each comment alone, and another sees its parent too. CCTK collects their "
        "ratings, tells a real difference from noise, and checks whether models notice."
    )
else:
    st.subheader(plain(study.name), anchor=False)
    show_sample_notice(study)
    if study.origin == cat.ORIGIN:
        st.caption(cat.CREDIT)
    current = live(study)
    counts = overview.of(current.data)
    left, right = st.columns([3, 2])
    with left:
        if counts.comments:
            st.write(subject(current.data))
        home.counts(counts)
    if viewer.can_change:
        with right:
            home.next_step(current.data, counts.runs)
    place_for_answers = st.container()
    rerun_on_change(partial(overview.finished_runs, study), counts.runs)

if viewer.can_change:
    st.subheader("Start another study" if study else "Start a study", anchor=False)
    home.choices(is_first=study is None)

if study:  # Last, so that the rest of the page does not wait for the statistics.
    with place_for_answers:
        home.answers_so_far(current.selected(Selection()), counts.runs)
