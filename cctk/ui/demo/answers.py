"""The demo's cards and coloured words, as HTML."""

import html
from collections.abc import Sequence

from cctk.charts.theme import ARM_COLOURS, MEANING_COLOURS, translucent
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.services.scoring.demo import Drawn, Reading
from cctk.services.scoring.saved_models import SavedModel
from cctk.stats.attribution import Attribution, Piece
from cctk.ui.text import markup
from cctk.wording import IN_ARM

_FULL_COLOUR = 0.05
"""Effects smaller than this stay faint, even where they are a text's largest."""


def tied_to(version: str, escaped_html: str) -> str:
    """Its figures and colours show only while the boxes hold this version of the text."""
    return f'<div class="cctk-answer" data-for="{html.escape(version)}">{escaped_html}</div>'


def waiting_card(model: SavedModel) -> str:
    return _card(model.run.plain_name, "", "It is too slow to follow typing. Press Score.")


def model_card(reading: Reading) -> str:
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


def people_card(drawn: Drawn, is_simulated: bool) -> str:
    rows, counts = "", []
    for arm, rated in drawn.people.items():
        rows += _meter(IN_ARM[arm].capitalize(), rated.score, None, ARM_COLOURS[arm])
        given = ", ".join(f"{n} × {name}" for name, n in rated.counts.items())
        counts.append(f"{IN_ARM[arm].capitalize()}: {given}.")
    title = "Simulated ratings" if is_simulated else "People's ratings"
    return _card(title, rows, " ".join(["Their mean, from 0 to 1.", *counts]), "cctk-people")


def words(found: Attribution) -> str:
    largest = max(_FULL_COLOUR, *(abs(piece.effect) for piece in found.comment + found.parent))
    parts = {"cctk-parent": found.parent, "cctk-comment": found.comment}
    return "".join(_words(part, kind, largest) for kind, part in parts.items() if part)


def plain_words(text: str, parent: str) -> str:
    """They keep the place of the coloured ones."""
    parts = {"cctk-parent": parent.strip(), "cctk-comment": text.strip()}
    return "".join(markup(part, f"cctk-words {kind}") for kind, part in parts.items() if part)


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
