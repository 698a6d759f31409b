"""Bringing your own model: folds out, predictions in."""

from functools import partial

import streamlit as st

from cctk.formats import files
from cctk.formats.table_text import to_csv_file
from cctk.services import outside_runs
from cctk.services.studies import Study
from cctk.training.options import CHOICES
from cctk.ui.text import plain
from cctk.ui.training.form import number
from cctk.ui.uploads import saved
from cctk.ui.widgets import errors_shown, file_stem, offer_file

_MAX_MB = 100
"""The server reads the file itself, so a larger one would hold up annotators."""


def draw(study: Study) -> None:
    st.write(
        "Download the folds, fill in `prediction` for the validation and test rows with your "
        "model's probability that the comment is toxic, and upload the file. It becomes a run "
        "like any other. A model that needs no training can give just `comment_id` and "
        "`prediction`, once for each comment."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folds, seed = number("folds", "Number of folds"), number("seed", "Seed of the splits")
        kept = st.selectbox(
            "Keep in one part each", CHOICES["keep_together"], key="own split", width=190
        )
        with errors_shown():
            table = partial(outside_runs.fold_table, study, folds, seed, kept)
            if kept != "text":
                table()  # Too few threads are refused here, since a download cannot say why.
            name = f"{file_stem(study.name)}-folds.csv"
            offer_file("Download the folds", lambda: to_csv_file(table()), name)
    with st.form("predictions", border=False):
        upload = st.file_uploader("Predictions", files.READABLE, max_upload_size=_MAX_MB)
        name = st.text_input("The model's name", width=400)
        submitted = st.form_submit_button("Import as a run")
    if submitted and upload is None:
        st.error("Choose the file of predictions first.")
    elif submitted and upload is not None:
        with errors_shown(), saved(upload) as [path]:
            run, doubts = outside_runs.import_predictions(study, path, name, folds, seed, kept)
            st.success(plain(f"Imported as run {run.name}."))
            for doubt in doubts:
                st.warning(plain(doubt))
