import streamlit as st

from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import account_forms
from cctk.ui.session import current_study, start_page
from cctk.ui.text import show_finding

viewer = start_page("access")
workspace = open_workspace()

if not accounts.names(workspace):
    show_finding("This workspace has no account, so it opens only on this machine.")
    st.write(
        "To let annotators, colleagues or a read-only audience in from elsewhere, make an "
        "account. Then start the app with `cctk serve --host 0.0.0.0`, or behind a proxy with "
        "`cctk serve --public-url URL`."
    )
    account_forms.add_account(workspace)
    st.stop()

st.subheader("Visitors", anchor=False)
if study := current_study():
    account_forms.visitors(study)
else:
    st.caption("Once there is a study, you can open it to a read-only audience here.")

st.subheader("Researchers", anchor=False)
account_forms.researchers(workspace, viewer)
with st.expander("Add a researcher"):
    account_forms.add_account(workspace)
