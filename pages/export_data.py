"""Download a study's tables, its archive or its release bundle."""

import streamlit as st

from cctk.exports import small_groups, writing
from cctk.ui.choices import kept
from cctk.ui.prepared_files import prepare_file
from cctk.ui.session import require_study, start_page
from cctk.ui.widgets import file_stem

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
prepare_file("Prepare the file", study, kind, name, attributes=attributes)
