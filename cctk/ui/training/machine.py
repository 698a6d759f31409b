"""Trying this machine out before a run: whether its devices work, and how long runs will take."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cctk.errors import for_page
from cctk.services.runs import trials
from cctk.services.study.studies import Study
from cctk.training.plans import Plan
from cctk.ui import actions
from cctk.ui.following import follow
from cctk.ui.text import duration, plain, show_finding


def draw(study: Study, plans: list[Plan], device: str, row: DeltaGenerator) -> None:
    """The buttons go in `row`, and what they find below it."""
    timing, proof = trials.latest_timing(study, plans, device), trials.latest_proof(study.workspace)
    with row:
        actions.button(
            "Estimate the time",
            partial(trials.start_timing, study, plans, device),
            about=("timing", study.pk, device, *(repr(plan.config) for plan in plans)),
            disabled=bool(timing and not timing.is_over),
            help="Fits each model to a sample, for some seconds. It first downloads any that is "
            "missing, and waits for runs in progress.",
        )
        actions.button(
            "Check the devices",
            partial(trials.start_proof, study.workspace),
            about="proof",
            disabled=bool(proof and not proof.is_over),
            help="Trains small models on each device, and compares them with the CPU's.",
        )
    found = trials.devices(study.workspace)
    for advice in found.result["advice"] if found.result else filter(None, [found.error]):
        st.warning(plain(for_page(advice)))
    if proved := follow(proof):
        for name, (passed, seen) in proved.result["proofs"].items():
            said = f"{proved.result['devices'][name]} {'works' if passed else 'fails'}. {seen}"
            (st.success if passed else st.error)(plain(said))
    count = sum(plan.config.folds for plan in plans)
    folds = f"{count} fold{'s' if count > 1 else ''} on {len(plans[0].examples):,} comments"
    if timed := follow(timing):
        time = " to ".join(dict.fromkeys(map(duration, trials.forecast(plans, timed))))
        show_finding(f"{folds} will take roughly {time}.")
        st.caption("Timed on a sample, without loading and saving. What is cached will be quicker.")
    else:
        show_finding(f"{folds}.")
