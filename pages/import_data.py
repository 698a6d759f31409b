"""Upload files, answer what is unclear about them, and import them."""

import streamlit as st

from cctk.services.transfer import import_drafts
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import following, session
from cctk.ui.importing import by_hand, draft_fields, questions, summary

session.start_page("import_data")
workspace, name = open_workspace(), draft_fields.draft_name()
draft, job = import_drafts.find(workspace, name), import_drafts.importing(workspace, name)

if done := following.follow(job):
    summary.show_result(done)
elif job and not job.is_over:
    st.caption("The import goes on if you leave this page.")
    st.stop()
elif name and not draft and not job:
    st.info(import_drafts.GONE)

if draft is None:
    draft_fields.ask_for_files()
    st.markdown(
        "Tables in any usual layout, exports of annotation tools, and Reddit or ConvoKit threads "
        "are read as they are. You are asked about whatever is unclear, and you see what would be "
        "stored before anything is."
    )
    if current := session.current_study():
        summary.show_history(current)
    st.stop()

draft_fields.show_files(draft)
existing = draft_fields.ask_study(draft)
draft_fields.show_answers(draft)
report = summary.preview(draft)
if report and report.refused:
    questions.ask(draft, report)
elif report:
    summary.offer_import(draft, report)
if not draft_fields.is_archive(draft):
    if report:
        questions.ask_scale(draft, report)
    by_hand.ask(draft, report, draft_fields.scheme_roles(draft, existing))
