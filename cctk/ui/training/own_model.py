"""Bringing your own model: folds out, predictions in."""

from functools import partial

import streamlit as st

from cctk.errors import InputError, for_page
from cctk.formats import files
from cctk.formats.table_text import to_csv_file
from cctk.services.runs import outside_runs, runs
from cctk.services.runs.runs import Run
from cctk.services.study.studies import Study
from cctk.training.options import CHOICES
from cctk.ui import actions, choices
from cctk.ui.text import moment, plain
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
        folds = number("folds", "Number of folds", "own")
        seed = number("seed", "Seed of the splits", "own")
        kept = choices.kept(
            st.selectbox,
            "Keep in one part each",
            CHOICES["keep_together"],
            key="own_split",
            default="text",
            width=190,
        )
        with errors_shown():
            table = partial(outside_runs.fold_table, study, folds, seed, kept)
            if kept != "text":
                table()  # Too few threads are refused here, since a download cannot say why.
            name = f"{file_stem(study.name)}-folds.csv"
            offer_file("Download the folds", lambda: to_csv_file(table()), name)
    _import(study, folds, seed, kept)


def _import(study: Study, folds: int, seed: int, keep_together: str) -> None:
    outcomes: list[tuple[Run, list[str]]] = st.session_state.setdefault(f"imported {study.pk}", [])
    # The key empties the box after each import, so that no file is imported twice.
    key = f"predictions {study.pk} {len(outcomes)}"
    upload = st.file_uploader("Predictions", files.READABLE, max_upload_size=_MAX_MB, key=key)
    name = st.text_input("The model's name", width=400)

    def do() -> None:
        if upload is None:
            raise InputError("Choose the file of predictions first.")
        with saved(upload) as [path]:
            outcomes.append(
                outside_runs.import_predictions(study, path, name, folds, seed, keep_together)
            )

    actions.button("Import as a run", do, about=("predictions", study.pk), with_inputs=True)
    for run, doubts in outcomes[-1:]:
        if upload is None and runs.get_many(study.workspace, [run.pk]):
            st.success(plain(f"Imported as run {run.name}, {moment(run.created_at)}."))
            for doubt in doubts:
                st.warning(plain(for_page(doubt)))
