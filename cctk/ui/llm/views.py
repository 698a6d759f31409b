"""Model annotators in Results and in the Demo."""

import html
import random
from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from cctk.charts.theme import ARM_COLOURS
from cctk.findings.document import Link
from cctk.findings.llm import compared, overview
from cctk.schemes.scheme import ARMS
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Annotator
from cctk.services.llm.comparison import Comparison
from cctk.services.study.selection import UNFILTERED
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint
from cctk.settings import PACKAGE
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import Live, live
from cctk.ui.text import markup
from cctk.ui.widgets import show_comment
from cctk.wording import IN_ARM

_NO_ANSWERS = (
    "<small>Language models are shown for the study's comments that they have answered.</small>"
)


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


def in_demo(study: Study) -> Callable[[str, str], str]:
    """What gives, as HTML, their stored answers for a text and its parent. No model is asked."""
    if not (answering := annotators.roster(study).answering):
        return lambda text, parent: ""
    current = live(study)
    texts, found = current.data.texts, [comparison(current, each) for each in answering]

    def answers(text: str, parent: str) -> str:
        same = texts.index[(texts["text"] == text) & (texts["parent"] == parent)]
        return _cards(found, same) or _NO_ANSWERS

    return answers


def demo_alone(study: Study) -> None:
    """The Demo of a study that has no saved model."""
    if not (answering := annotators.roster(study).answering):
        return
    current, key = live(study), f"llm drawn {study.pk}"
    found = [comparison(current, each) for each in answering]
    answered = sorted({pk for each in found for pk in each.answers["comment_pk"]})
    if st.button("Draw a comment that a language model has rated", disabled=not answered):
        st.session_state[key] = random.choice(answered)
    if (comment_pk := st.session_state.get(key)) in answered:
        show_comment(*current.data.texts.loc[comment_pk, ["text", "parent", "title"]])
        st.html(PACKAGE / "ui" / "demo" / "demo.css")
        st.html(_cards(found, pd.Index([comment_pk])))


def _cards(found: list[Comparison], comment_pks: pd.Index) -> str:
    cards = []
    for each in found:
        own = each.answers[each.answers["comment_pk"].isin(comment_pks)]
        own = own.drop_duplicates("arm").set_index("arm")
        rows = [_meter(each.annotator.study, own.loc[arm]) for arm in ARMS if arm in own.index]
        if rows:
            title, note = (
                markup(each.annotator.title, "cctk-model"),
                "Its stored answers and scores.",
            )
            cards.append(
                f'<div class="cctk-reading">{title}{"".join(rows)}<small>{note}</small></div>'
            )
    return f'<div class="cctk-readings">{"".join(cards)}</div>' if cards else ""


def _meter(study: Study, answer: pd.Series) -> str:
    start = f'<div class="cctk-probability">{IN_ARM[answer.name].capitalize()}: '
    if answer["outcome"] != "rated":
        return f"{start}{compared.OUTCOMES[answer['outcome']].lower()}</div>"
    name, score = html.escape(study.scheme.code(answer["code"]).name), answer["score"]
    bar = f'<div style="width: {score:.1%}; background: {ARM_COLOURS[answer.name]}"></div>'
    return f'{start}{name}<b>{score:.2f}</b></div><div class="cctk-meter">{bar}</div>'
