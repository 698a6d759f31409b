"""The demo: one comment, several models, and the words that moved the prediction."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from cctk.charts.theme import ARM_COLOURS, MEANING_COLOURS, translucent
from cctk.errors import CctkError, for_page
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.services.runs import evaluation
from cctk.services.runs.runs import Run
from cctk.services.scoring import demo, saved_models
from cctk.services.scoring.demo import Drawn, Reading
from cctk.services.scoring.saved_models import SavedModel
from cctk.stats.attribution import Piece
from cctk.ui.llm import views
from cctk.ui.results import controls
from cctk.ui.session import viewer
from cctk.ui.text import markup, plain
from cctk.ui.widgets import errors_shown, show_sensitive
from cctk.wording import IN_ARM

_BLUR = "<style>.st-key-demo-inputs textarea:not(:focus) { filter: blur(7px); }</style>"
_SWITCHES = {
    "up": "non-toxic alone, and toxic with context",
    "down": "toxic alone, and non-toxic with context",
}
_FULL_COLOUR = 0.05
"""Effects smaller than this stay faint, even where they are a text's largest."""


@dataclass
class _Boxes:
    """What was last scored or drawn. It outlasts the boxes, which go with the page."""

    text: str = ""
    parent: str = ""
    drawn: Drawn | None = None
    draws: int = 0
    refusal: str = ""


def draw(runs: list[Run], *, scoring: bool = True) -> None:
    with st.container(horizontal=True):
        chosen = controls.pick_runs(runs, demo.suggested(runs), "Models", "demo")
        fold = controls.pick_fold(chosen, "demo_fold") if chosen else None
    if not chosen:
        st.info("Choose a model.")
        return
    models = [saved_models.of(run, fold) for run in chosen]
    text, parent, drawn = _ask(models)
    if scoring and text.strip():
        _show_readings(models, text, parent, drawn)
        views.in_demo(runs[0].study, text, parent)
        _show_words(models, text, parent)


def _ask(models: Sequence[SavedModel]) -> tuple[str, str, Drawn | None]:
    """The comment and its parent, and what is known of them if they are as they were drawn."""
    st.html(Path(__file__).with_name("demo.css"))
    if viewer().presenting:
        st.html(_BLUR)
    study = models[0].run.study
    is_first_visit = f"demo boxes {study.pk}" not in st.session_state
    boxes: _Boxes = st.session_state.setdefault(f"demo boxes {study.pk}", _Boxes())
    # A first visit shows the demo at work. Real comments may offend, so they wait to be drawn.
    if study.is_sample and is_first_visit:
        _draw_comment(models, boxes)
    with st.form("demo", border=False), st.container(key="demo-inputs"):
        left, right = st.columns(2)
        limit, key = demo.MAX_CHARACTERS, f"{study.pk} {boxes.draws}"
        boxes.parent = left.text_area(
            "Parent", boxes.parent, key=f"parent {key}", max_chars=limit, placeholder="Optional"
        )
        boxes.text = right.text_area(
            "Comment", boxes.text, key=f"comment {key}", max_chars=limit, placeholder="A reply"
        )
        with st.container(horizontal=True):
            st.form_submit_button("Score", type="primary")
            if evaluation.has_switches(models[0].run):
                label = "Draw a switched comment"
                st.form_submit_button(label, on_click=_draw_comment, args=(models, boxes))
    drawn = boxes.drawn
    if drawn and (drawn.text, drawn.parent) != (boxes.text, boxes.parent):
        drawn = None
    if boxes.refusal:
        st.info(plain(boxes.refusal))
        boxes.refusal = ""
    elif drawn:
        unseen = drawn.is_unseen_by(models)
        origin = "From a test part, so not trained on" if unseen else "Drawn for other models"
        st.caption(f"{origin}. Labelled {_SWITCHES[drawn.switch]}.")
    return boxes.text, boxes.parent, drawn


def _show_readings(
    models: Sequence[SavedModel], text: str, parent: str, drawn: Drawn | None
) -> None:
    cards = [_people_card(drawn, models[0].run.study.is_sample)] if drawn and drawn.people else []
    with st.spinner("Scoring. A model's first comment takes longer.", show_time=True):
        for model in models:
            with errors_shown():
                cards.append(_card(demo.read(model, text, parent)))
    st.html(f'<div class="cctk-readings">{"".join(cards)}</div>')


@st.fragment
def _show_words(models: Sequence[SavedModel], text: str, parent: str) -> None:
    st.subheader("Which words moved the prediction", anchor=False)
    by_pk = {model.run.pk: model for model in models}
    first = next((model for model in models if model.reads_parent), models[0])
    with st.container(width=400):
        run = controls.pick_run([model.run for model in models], "Model", "words", first.run)
    with errors_shown(), st.spinner("Leaving out each word in turn"):
        found = demo.explain(by_pk[run.pk], text, parent)
        largest = max(_FULL_COLOUR, *(abs(piece.effect) for piece in found.comment + found.parent))
        parts = {"cctk-parent": found.parent, "cctk-comment": found.comment}
        show_sensitive("".join(_words(part, kind, largest) for kind, part in parts.items() if part))
    st.caption(
        "Pink words raise the probability and green ones lower it: each is left out in turn. "
        "Point at one to see by how much."
    )


def _draw_comment(models: Sequence[SavedModel], boxes: _Boxes) -> None:
    try:
        drawn = demo.draw(models, boxes.text)
    except CctkError as error:
        boxes.refusal = for_page(str(error))
    else:
        boxes.drawn, boxes.text, boxes.parent = drawn, drawn.text, drawn.parent
        boxes.draws += 1


def _card(reading: Reading) -> str:
    model = reading.model
    rows = _meter("Comment alone", reading.alone, model.threshold, ARM_COLOURS[NO_CONTEXT])
    if reading.with_parent is not None:
        rows += _meter(
            "With the parent", reading.with_parent, model.threshold, ARM_COLOURS[CONTEXT]
        )
    if reading.level is not None:
        rows += markup(f"Level {model.level_name(reading.level)}", "cctk-probability")
    basis = model.threshold_basis
    blind = "" if model.reads_parent else " It does not read the parent."
    note = f"Fold {model.fold}'s model. It flags at {model.threshold:.2f}, {basis}.{blind}"
    title = markup(model.run.plain_name, "cctk-model")
    return f'<div class="cctk-reading">{title}{rows}<small>{note}</small></div>'


def _people_card(drawn: Drawn, is_simulated: bool) -> str:
    rows, counts = "", []
    for arm, rated in drawn.people.items():
        rows += _meter(IN_ARM[arm].capitalize(), rated.score, None, ARM_COLOURS[arm])
        given = ", ".join(f"{n} × {name}" for name, n in rated.counts.items())
        counts.append(f"{IN_ARM[arm].capitalize()}: {given}.")
    title = markup("Simulated ratings" if is_simulated else "People's ratings", "cctk-model")
    note = html.escape(" ".join(["Their mean, from 0 to 1.", *counts]))
    return f'<div class="cctk-reading">{title}{rows}<small>{note}</small></div>'


def _meter(title: str, probability: float, threshold: float | None, colour: str) -> str:
    flag = mark = ""
    if threshold is not None:
        flag = '<span class="cctk-flagged">flagged</span>' if probability >= threshold else ""
        mark = f'<i style="left: {threshold:.1%}"></i>'
    return (
        f'<div class="cctk-probability">{title}{flag}<b>{probability:.2f}</b></div>'
        f'<div class="cctk-meter"><div style="width: {probability:.1%}; background: {colour}">'
        f"</div>{mark}</div>"
    )


def _words(pieces: Sequence[Piece], css_class: str, largest: float) -> str:
    spans = []
    for piece in pieces:
        colour = MEANING_COLOURS["toxic" if piece.effect > 0 else "non_toxic"]
        style = f"background: {translucent(colour, round(0.65 * abs(piece.effect) / largest, 3))}"
        word = piece.text.rstrip()
        spans.append(
            f'<span style="{style}" title="{piece.effect:+z.3f}">{html.escape(word)}</span>'
        )
        spans.append(piece.text[len(word) :])
    return f'<div class="cctk-text cctk-words {css_class}" dir="auto">{"".join(spans)}</div>'
