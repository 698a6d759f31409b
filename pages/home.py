from functools import partial

import streamlit as st

from cctk.findings.contents import subject
from cctk.services import overview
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
    data = live(study).data
    if len(data.comments):
        st.write(subject(data))
    counts = overview.of(data)
    home.steps(counts)
    rerun_on_change(partial(overview.finished_runs, study), counts.runs)

if viewer.can_change:
    st.subheader("Start another study" if study else "Start a study", anchor=False)
    home.choices(is_first=study is None)
