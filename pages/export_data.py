"""Download a study's tables, its archive or its release bundle."""

from functools import partial

import streamlit as st

from cctk.exports import prepared, small_groups, writing
from cctk.ui import actions
from cctk.ui.choices import kept
from cctk.ui.following import follow
from cctk.ui.session import require_study, start_page
from cctk.ui.text import show_finding
from cctk.ui.widgets import file_stem, offer_file, rerun_on_change

KINDS = {
    "labels": "One row a comment: its score, label and distribution in each arm, and its switch.",
    "ratings": "One row for each rating that counts, with its comment, arm, annotator, "
    "time taken and order.",
    "switches": "The labels of the comments that switch, with their tags.",
    "parents": "The codes that each comment's parent was given, and by whom.",
    "comments": "Texts, parents and titles, with the scores and columns that came with them.",
    "annotators": "One row a person, with their answers and other attributes. Keep it private.",
    "archive": "The whole study with its runs and models, to import in another workspace. It "
    "holds annotators' names, notes and answers, so keep it private.",
    "release": "What a paper publishes: pseudonymous ratings, labels, folds, guidelines and a "
    "dataset card, laid out for Hugging Face.",
}
FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".jsonl": "JSON Lines", ".parquet": "Parquet"}

start_page("export_data")
study = require_study()

titles = {kind: kind.capitalize() for kind in KINDS}
kind = kept(st.radio, "What to export", titles, key="export", captions=list(KINDS.values()))
suffix = ".zip"
if kind in writing.TABLES:
    suffix = kept(st.radio, "Format", FORMATS, key="format", horizontal=True)
if suffix == ".csv":
    st.caption(
        "Text that a spreadsheet would run as a formula gets an apostrophe in front, which "
        "importing takes off again. JSON Lines and Parquet change nothing."
    )

attributes: list[str] = []
if kind == "release" and (offered := small_groups.releasable(study)):
    label = "Annotators' answers and attributes to publish"
    attributes = kept(st.multiselect, label, offered, key="released", default=[], width=680)
    st.caption(
        "None, unless you choose them: check first that your consent text allows it. Values are "
        f"merged until {small_groups.SMALLEST} people or more share each combination, and the "
        "first keeps the most detail. Each person's ratings are published beside them."
    )

name = f"{file_stem(study.name)}-{kind}{suffix}"
job, state = prepared.latest(study, kind, name, attributes)
actions.button(
    "Prepare the file",
    partial(prepared.queue, study, kind, name, attributes),
    about=(study.pk, name, attributes),
    disabled=bool(job and not job.is_over),
    type="secondary" if state in ("current", "overtaken") else "primary",
)
if state == "outdated":
    st.info("The study has changed since this file was last prepared. Prepare it again.")
elif state == "gone":
    st.info("The file that was prepared is no longer kept. Prepare it again.")
elif done := follow(job, f"The {kind} of “{study.name}”"):
    path, rows = prepared.path_of(done), done.result["rows"]
    size = f"{max(path.stat().st_size / 1e6, 0.1):,.1f} MB"
    show_finding(f"{name} is ready: {size if rows is None else f'{rows:,} rows, {size}'}.")
    if state == "overtaken":
        st.warning("People are rating. The file lacks all that has changed since it was made.")
    offer_file("Download", path.read_bytes, name, type="primary")
    rerun_on_change(lambda: prepared.latest(study, kind, name, attributes), (job, state))
