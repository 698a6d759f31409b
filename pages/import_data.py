"""Upload files, answer what is unclear about them, and import them."""

import streamlit as st

from cctk.services import import_drafts as drafts
from cctk.services.workspace import open_workspace
from cctk.ui import following, session
from cctk.ui.importing import by_hand, history, questions, scale, study, summary, uploads

session.start_page("import_data")
workspace, name = open_workspace(), uploads.draft_name()
draft, job = drafts.find(workspace, name), drafts.importing(workspace, name)

if done := following.follow(job):
    summary.show_result(done)
elif job and not job.is_over:
    st.caption("The import goes on if you leave this page.")
    st.stop()
elif name and not draft and not job:
    st.info(drafts.GONE)

if draft is None:
    uploads.ask_for_files()
    st.markdown(
        "Tables in any usual layout, exports of annotation tools, and Reddit or ConvoKit threads "
        "are read as they are. You are asked about whatever is unclear, and you see what would be "
        "stored before anything is."
    )
    if current := session.current_study():
        history.show(current)
    st.stop()

uploads.show_files(draft)
existing = study.ask_study(draft)
uploads.show_answers(draft)
report = summary.preview(draft)
if report and report.refused:
    questions.ask(draft, report)
elif report:
    summary.offer_import(draft, report)
if not study.is_archive(draft):
    if report:
        scale.ask_scale(draft, report)
    by_hand.ask(draft, report, study.scheme_roles(draft, existing))
