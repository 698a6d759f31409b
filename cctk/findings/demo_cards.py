"""The demo's cards and coloured words, as HTML."""

import html
from collections.abc import Sequence

import pandas as pd

from cctk.charts.theme import ARM_COLOURS, MEANING_COLOURS, translucent
from cctk.errors import CctkError, for_page
from cctk.findings.llm.compared import OUTCOMES
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Annotator
from cctk.services.scoring import demo
from cctk.services.scoring.demo import Known, Reading
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study.studies import Study
from cctk.stats.attribution import Attribution, Piece
from cctk.wording import IN_ARM, markup

_FULL_COLOUR = 0.05
"""Effects smaller than this stay faint, even where they are a text's largest."""
_SWITCHES = {
    "up": "non-toxic alone, and toxic with context",
    "down": "toxic alone, and non-toxic with context",
}
_NO_ANSWERS = (
    "<small>Language models are shown for the study's comments that they have answered.</small>"
)


def readings(
    models: Sequence[SavedModel], text: str, parent: str, known: Known | None, *, all_models: bool
) -> str:
    """A card for people, each model and each language model. Slow ones wait for `all_models`."""
    study, cards = models[0].run.study, []
    if known and known.people:
        cards.append(_people_card(known, study.is_sample))
    for model in models:
        if not (all_models or demo.is_quick(model)):
            note = "It is too slow to follow typing. Press Score."
            cards.append(_card(model.run.plain_name, "", note))
            continue
        try:
            cards.append(_model_card(demo.read(model, text, parent)))
        except CctkError as error:
            fault = markup(for_page(str(error)), "cctk-fault")
            cards.append(_card(model.run.plain_name, fault, ""))
    return f'<div class="cctk-readings">{"".join(cards)}</div>{_stored(study, text, parent)}'


def origin(known: Known) -> str:
    if not known.switch:
        return "Drawn for other models. These may have been trained on it."
    return f"From a test part, so not trained on. Labelled {_SWITCHES[known.switch]}."


def stored_answers(answering: Sequence[Annotator], comment_pk: int) -> str:
    """Language models' cards for one of the study's comments. No model is asked."""
    cards = []
    for annotator in answering:
        own = annotators.answers_now(annotator, comment_pk=comment_pk).set_index("arm")
        rows = [_answer(annotator.study, own.loc[arm]) for arm in ARMS if arm in own.index]
        if rows:
            cards.append(_card(annotator.title, "".join(rows), "Its stored answers and scores."))
    return f'<div class="cctk-readings">{"".join(cards)}</div>'


def words(found: Attribution) -> str:
    largest = max([_FULL_COLOUR, *(abs(piece.effect) for piece in found.comment + found.parent)])
    parts = {"cctk-parent": found.parent, "cctk-comment": found.comment}
    return "".join(_words(part, kind, largest) for kind, part in parts.items() if part)


def _stored(study: Study, text: str, parent: str) -> str:
    if not (answering := annotators.roster(study).answering):
        return ""
    comment_pk = annotators.comment_answered(study, text, parent)
    return _NO_ANSWERS if comment_pk is None else stored_answers(answering, comment_pk)


def _answer(study: Study, answer: pd.Series) -> str:
    arm = IN_ARM[answer.name].capitalize()
    if answer["outcome"] != "rated":
        return f'<div class="cctk-probability">{arm}: {OUTCOMES[answer["outcome"]].lower()}</div>'
    title = f"{arm}: {html.escape(study.scheme.code(answer['code']).name)}"
    return _meter(title, answer["score"], None, ARM_COLOURS[answer.name])


def _model_card(reading: Reading) -> str:
    model = reading.model
    rows = _meter("Comment alone", reading.alone, model.threshold, ARM_COLOURS[NO_CONTEXT])
    if reading.with_parent is not None:
        rows += _meter(
            "With the parent", reading.with_parent, model.threshold, ARM_COLOURS[CONTEXT]
        )
    if reading.level is not None:
        rows += markup(f"Level {model.level_name(reading.level)}", "cctk-probability cctk-level")
    basis = model.threshold_basis
    blind = "" if model.reads_parent else " It does not read the parent."
    note = f"Fold {model.fold}'s model. It flags at {model.threshold:.2f}, {basis}.{blind}"
    return _card(model.run.plain_name, rows, note)


def _people_card(known: Known, is_simulated: bool) -> str:
    rows, counts = "", []
    for arm, rated in known.people.items():
        rows += _meter(IN_ARM[arm].capitalize(), rated.score, None, ARM_COLOURS[arm])
        given = ", ".join(f"{n} × {name}" for name, n in rated.counts.items())
        counts.append(f"{IN_ARM[arm].capitalize()}: {given}.")
    title = "Simulated ratings" if is_simulated else "People's ratings"
    return _card(title, rows, " ".join(["Their mean, from 0 to 1.", *counts]), "cctk-people")


def _card(title: str, rows: str, note: str, css_class: str = "") -> str:
    inside = f"{markup(title, 'cctk-model')}{rows}<small>{html.escape(note)}</small>"
    return f'<div class="cctk-reading {css_class}">{inside}</div>'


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
        style = f"--effect: {translucent(colour, round(0.65 * abs(piece.effect) / largest, 3))}"
        word = piece.text.rstrip()
        spans.append(
            f'<span style="{style}" title="{piece.effect:+z.3f}">{html.escape(word)}</span>'
        )
        spans.append(piece.text[len(word) :])
    return f'<div class="cctk-text cctk-words {css_class}" dir="auto">{"".join(spans)}</div>'
