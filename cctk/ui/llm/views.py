"""Model annotators in Results and in the Demo."""

import random
from functools import partial

import streamlit as st

from cctk.findings import demo_cards
from cctk.findings.document import Link
from cctk.findings.llm import overview
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Annotator
from cctk.services.llm.comparison import Comparison
from cctk.services.study.selection import UNFILTERED
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint
from cctk.settings import PACKAGE
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import Live, live
from cctk.ui.widgets import show_comment


def comparison(current: Live, annotator: Annotator) -> Comparison:
    key = fingerprint("llm", annotator.version, annotator.study.settings)
    return current.computed(key, partial(Comparison, annotator, current.selected(UNFILTERED)))


def in_results(study: Study) -> None:
    roster = annotators.roster(study)
    if roster.answering:
        current = live(study)
        st.header(overview.TITLE, anchor=False)
        found = [comparison(current, each) for each in roster.answering]
        link = Link("language_models", "Compare each with people")
        show_blocks([*overview.blocks(found, roster), link])


def demo_alone(study: Study) -> None:
    """The Demo of a study that has no saved model."""
    if not (answering := annotators.roster(study).answering):
        return
    current, key = live(study), f"llm drawn {study.pk}"
    found = [comparison(current, each) for each in answering]
    answered = sorted({pk for each in found for pk in each.answers["comment_pk"]})
    if st.button("Draw a comment that a language model has rated", disabled=not answered):
        st.session_state[key] = random.choice(answered)
    if (comment_pk := st.session_state.get(key, 0)) in answered:
        show_comment(*current.data.texts.loc[comment_pk, ["text", "parent", "title"]])
        st.html(PACKAGE / "ui" / "demo" / "demo.css")
        st.html(demo_cards.stored_answers(answering, int(comment_pk)))
