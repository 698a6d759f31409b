"""A language model as an annotator in both arms, and how it compares with the people."""

from functools import partial

import streamlit as st

from cctk.findings.llm import compared
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Annotator, Roster
from cctk.services.workspace.versions import fingerprint
from cctk.ui import actions, choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import Live, live
from cctk.ui.following import follow
from cctk.ui.llm import asking, views
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.widgets import errors_shown, show_method

NEW = 0
EPSILONS = {0.1: "A crowd (ε = 0.1)", 0.15: "Skilled (ε = 0.15)", 0.2: "Experts (ε = 0.2)"}


def show(current: Live, roster: Roster, annotator: Annotator, epsilon: float) -> None:
    job = annotator.job()
    with st.container():
        if job and job.status == "cancelled":
            st.caption("Cancelled. The answers so far are kept.")
        follow(job)
        if not job or job.is_over:
            with errors_shown():
                asking.resume(current, roster, annotator)
    if annotator.answers:
        show_blocks(compared.blocks(views.comparison(current, annotator), roster, epsilon))
    with st.container(horizontal=True):
        show_method(compared.METHOD)
        if not job or job.is_over:
            actions.button(
                "Delete",
                partial(annotators.delete, annotator, if_unchanged=True),
                about=annotator.version,
                confirm=annotator.deletion,
                done=f'Deleted "{annotator.name}".',
            )


start_page("language_models")
study = require_study()
current, roster = live(study), annotators.roster(study)
if current.data.comments.empty:
    stop_empty("This study has no comments yet. Import some.", "import_data")

by_pk = {each.pk: each for each in reversed(roster.listed)}
chosen, row = NEW, st.container(horizontal=True)
if by_pk:
    names = {pk: each.name for pk, each in by_pk.items()} | {NEW: "Add another…"}
    # Starting or importing one chooses it, and the box then takes that up.
    version = fingerprint(list(by_pk), choices.recall(asking.PICKER, None))
    chosen = choices.kept(
        row.selectbox, "Model annotator", names, key=asking.PICKER, version=version, width=300
    )
if chosen == NEW:
    st.write(
        "A language model gets what the card shows in each arm. Its answers are model-labelled, "
        "and never enter people's statistics, labels or targets."
    )
    asking.add(current, roster)
else:
    hint = (
        "The better the people, the larger the model's handicap in the alternative annotator test."
    )
    epsilon = choices.kept(
        row.selectbox, "The people are", EPSILONS, key="epsilon", help=hint, width=200
    )
    show(current, roster, by_pk[chosen], epsilon)
