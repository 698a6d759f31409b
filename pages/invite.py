import streamlit as st

from cctk.schemes.scheme import ARM_NAMES
from cctk.services.annotation import invites, preview
from cctk.services.study import setup
from cctk.ui.annotation import links
from cctk.ui.server import prefix
from cctk.ui.session import require_study, start_page
from cctk.ui.text import show_finding

viewer = start_page("invite")
study = require_study()
show_finding("Send one open link to a crowd, or a personal link to each annotator.")
links.warnings(study)
table = invites.table(study)

personal, anyone = st.columns(2, border=True)
with personal:
    links.make_personal(study)
with anyone:
    links.make_open(study, table)
links.just_made(study, viewer, table)

st.subheader("Try the card", anchor=False)
st.caption(
    "A preview stores nothing. Opening a real link here makes this browser an annotator's, "
    "until you press Stop and Sign out on the card."
)
with st.container(horizontal=True):
    for arm in setup.of(study).arms:
        address = prefix() + preview.path(study, arm)
        st.link_button(f"Preview: {ARM_NAMES[arm]}", address, icon=":material/visibility:")

links.made_before(study, viewer, table)
