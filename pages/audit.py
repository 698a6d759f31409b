"""A saved model on HateCheck, its card, and its export."""

from functools import partial

import streamlit as st

from cctk.exports import model_card
from cctk.findings import audits
from cctk.findings.document import Folded
from cctk.services.scoring import audit, model_jobs, saved_models
from cctk.services.scoring.audit import Audit
from cctk.services.scoring.saved_models import SavedModel
from cctk.ui import actions, choices, uploads
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.following import follow
from cctk.ui.results import controls
from cctk.ui.results.controls import NO_MODEL, require_runs
from cctk.ui.session import require_study, start_page
from cctk.ui.text import moment, plain
from cctk.ui.widgets import file_stem, offer_file


def start_audit(model: SavedModel, audits: list[Audit]) -> None:
    job = model_jobs.latest(model, audit.JOB, None)
    seen = [each.made_at for each in audits]
    with st.expander("Audit it again" if audits else "Audit this model", expanded=not audits):
        label = "A copy of HateCheck's test_suite_cases.csv, or cases laid out like it"
        upload = uploads.for_job(label)
        if upload:
            own = [each.title for each in audits if not each.is_hatecheck]
            fate = f"replace the audit on {own[0]}" if own else "get an audit of their own"
            st.caption(
                plain(f"Cases other than HateCheck's {fate}, and leave HateCheck's as it is.")
            )
        actions.button(
            "Audit with this file" if upload else "Download HateCheck and audit",
            partial(audit.start, model, upload, seen),
            about=(model.run.key, model.fold, upload and upload.digest, seen),
            type="primary",
            disabled=bool(job and not job.is_over),
        )
    if job and job.status != "done":
        follow(job, f"{model.plain_name}, on {model_jobs.file_name(job) or 'HateCheck'}")


def show_audit(model: SavedModel) -> None:
    stored = audit.stored(model)
    if not stored or not stored[0].is_hatecheck:
        st.write(
            "This model has not been audited on HateCheck: 3,728 short sentences written to "
            "expose where a classifier fails, on negation, misspelling, counter-speech or the "
            "mere mention of an identity (Röttger et al., ACL 2021)."
        )
    start_audit(model, stored)
    for found in stored:
        st.caption(plain(f"Audited on {found.title}, {moment(found.made_at)}."))
        warning = f"What it gets wrong on {found.title} (the cases hold slurs and threats)"
        show_blocks([*audits.blocks(found), Folded(warning, [audits.mistakes(found)])])


def show_card(model: SavedModel) -> None:
    name = file_stem(f"cctk {model.name}")
    with st.container(horizontal=True):
        offer_file("Download the model", partial(model_card.zipped, model, name), f"{name}.zip")
        offer_file("Download the card", partial(model_card.markdown, model), f"{name}.md")
    st.caption("Unzip the model, and load it in Python with no server or workspace:")
    st.code(model_card.USAGE, wrap_lines=True)
    for section in model_card.card(model):
        st.header(section.title, anchor=False)
        show_blocks(section.blocks)


start_page("audit")
runs = require_runs(require_study(), NO_MODEL, saved_models.can_predict)
model = controls.pick_model(runs, "audit")
if model.run.study.is_sample:
    st.caption(saved_models.SAMPLE_WARNING)

tested, card = choices.tabs(["HateCheck", "Model card and export"], key="audit_tab")
if card.open:
    with card:
        show_card(model)
else:
    with tested:
        show_audit(model)
