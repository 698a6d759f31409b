"""Work through the disagreements."""

import math

import streamlit as st

from cctk.schemes.scheme import ARM_NAMES
from cctk.services.study import adjudication
from cctk.ui.analysis.live import live
from cctk.ui.annotation.adjudication_forms import pick_group, show_case, toxic_levels
from cctk.ui.choices import kept, pager
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import plain, show_finding
from cctk.wording import count

PAGE_SIZE = 8

start_page("adjudicate")
study = require_study()
current = live(study)
data = current.data
arms = adjudication.rated_arms(data)
if not arms:
    stop_empty("There are no ratings to compare yet.", "invite", "import_data")

headline, row = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
arm = arms[0]
if len(arms) > 1:
    with row:
        names = {each: ARM_NAMES[each] for each in arms}
        arm = kept(st.selectbox, "Arm", names, key="adjudicated_arm", width=150)
listed = current.computed(f"docket {arm}", lambda: adjudication.docket(data, arm))
with headline:
    show_finding(adjudication.summary(listed, arm))

is_open = ~listed["adjudicated"]
choices = {"Open disagreements": listed["disputed"] & is_open}
if study.scheme.features:
    choices["Open, on the level"] = listed["on_level"] & is_open
choices |= {"Adjudicated": ~is_open, "Every rated comment": listed["thread"].notna()}
with row:
    shown = kept(st.selectbox, "Show", list(choices), key="cases", width=210)
wanted = listed[choices[shown]]
if wanted.empty:
    stop_empty("Nothing is left here. Adjudicated labels are in the exports.", "export_data")

with row:
    comments, group = pick_group(data.threads, wanted)
bold = " Features that not everyone marked are in bold." if study.scheme.features else ""
st.caption(
    f"A final level of {plain(toxic_levels(study.scheme))} makes the label toxic, and any other "
    f"non-toxic. The ratings stay as they are, and agreement is always computed from them.{bold}"
)
pages, listing = math.ceil(len(comments) / PAGE_SIZE), (arm, shown, group)
with st.container(horizontal=True, vertical_alignment="center"):
    st.text(count(len(comments), "comment"))
    page = pager(pages, key="cases_page", of=listing)
for case in adjudication.cases(data, arm, comments[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]):
    show_case(study, arm, case)
pager(pages, key="cases_page", of=listing, place="bottom")
