"""Start runs here or bring your own model's, and follow them."""

from functools import partial
from typing import Any

import streamlit as st

from cctk.errors import InputError, for_page
from cctk.fields import options_of
from cctk.formats import files
from cctk.formats.table_text import to_csv_file
from cctk.models.config import RunConfig
from cctk.services.runs import outside_runs, runs
from cctk.services.runs.runs import Run
from cctk.services.study.studies import Study
from cctk.training.splits import check_size
from cctk.ui import actions, choices
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import moment, plain
from cctk.ui.training import launch, queue
from cctk.ui.training.form import ask_option
from cctk.ui.uploads import saved
from cctk.ui.widgets import errors_shown, file_stem, offer_file, show_method

# The server reads the file itself, so a larger one would hold up annotators.
_MAX_MB = 100


def own_model(study: Study) -> None:
    """Folds out, predictions in."""
    st.write(
        "Download the folds, fill in `prediction` for the validation and test rows with your "
        "model's probability that the comment is toxic, and upload the file. It becomes a run "
        "like any other. A model that needs no training can give just `comment_id` and "
        "`prediction`, once for each comment."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = ("folds", "seed", "keep_together")
        options = {name: ask_option(options_of(RunConfig)[name], "own") for name in names}
        with errors_shown():
            table = partial(outside_runs.fold_table, study, **options)
            if options["keep_together"] != "text":
                table()  # Too few threads are refused here, since a download cannot say why.
            name = f"{file_stem(study.name)}-folds.csv"
            offer_file("Download the folds", lambda: to_csv_file(table()), name)
    _import(study, options)


def _import(study: Study, options: dict[str, Any]) -> None:
    outcomes: list[tuple[Run, list[str]]] = st.session_state.setdefault(f"imported {study.pk}", [])
    # The key empties the box after each import, so that no file is imported twice.
    key = f"predictions {study.pk} {len(outcomes)}"
    upload = st.file_uploader("Predictions", files.READABLE, max_upload_size=_MAX_MB, key=key)
    name = st.text_input("The model's name", width=400)

    def do() -> None:
        if upload is None:
            raise InputError("Choose the file of predictions first.")
        with saved(upload) as [path]:
            outcomes.append(outside_runs.import_predictions(study, path, name, **options))

    actions.button("Import as a run", do, about=("predictions", study.pk), with_inputs=True)
    for run, doubts in outcomes[-1:]:
        if upload is None and runs.get_many(study.workspace, [run.pk]):
            st.success(plain(f"Imported as run {run.plain_name}, {moment(run.created_at)}."))
            for doubt in doubts:
                st.warning(plain(for_page(doubt)))


start_page("training")
study = require_study()
examples = launch.examples_of(study)
try:
    check_size(examples)
except InputError as refusal:
    stop_empty(plain(refusal), "invite", "import_data")

here, elsewhere = choices.tabs(["Train here", "Bring your own model"], key="training_tab")
with here:
    launch.draw(study, examples)
with elsewhere:
    own_model(study)

st.subheader("Runs", anchor=False)
queue.draw(study)

show_method(
    "Each fold is a fresh random split: 60% to train on, 20% to validate and 20% to test, with "
    "the same share of toxic comments in each and equal texts kept together. Runs with the "
    "same seed on the same data get the same splits.\n\n"
    "A run learns from labels given with context or from labels given without. Either way it is "
    "validated and tested on those given with context. Epochs, penalties and blends are chosen on "
    "each fold's validation part, never on its test part.\n\n"
    "Tables and figures shorten this: @C is trained on labels given with context, @N on labels "
    "given without, and a model whose name starts with ca- reads the parent.\n\n"
    "A run keeps the labels of the moment it was started. Cancelled or interrupted, it "
    "resumes at its first unfinished fold."
)
