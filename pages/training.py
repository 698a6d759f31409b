import streamlit as st

from cctk.errors import InputError
from cctk.training.splits import check_size
from cctk.ui import choices
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import plain
from cctk.ui.training import launch, own_model, queue
from cctk.ui.widgets import show_method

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
    own_model.draw(study)

st.subheader("Runs", anchor=False)
queue.draw(study)

show_method(
    "Each fold is a fresh random split: 60% to train on, 20% to validate and 20% to test, with "
    "the same share of toxic comments in each and equal texts kept together. Runs with the "
    "same seed on the same data get the same splits.\n\n"
    "A run learns from labels given with context or from labels given without. Either way it is "
    "validated and tested on those given with context. Epochs, penalties and blends are chosen on "
    "each fold's validation part, never on its test part.\n\n"
    "Tables and commands shorten this: @C is trained on labels given with context, @N on labels "
    "given without, and a model whose name starts with ca- reads the parent.\n\n"
    "A run keeps the labels of the moment it was started. Cancelled or interrupted, it "
    "resumes at its first unfinished fold."
)
