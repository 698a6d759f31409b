"""One look for every figure. The colours suit colour-blind readers, on light and on dark."""

from __future__ import annotations

import html
import textwrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.stats.rated import Integers

ARM_COLOURS = {NO_CONTEXT: "#3B8ED0", CONTEXT: "#E08214"}
MEANING_COLOURS = {"non_toxic": "#2A9D8F", "unsure": "#9AA0A6", "toxic": "#C2477F"}
SWITCH_COLOURS = {"up": MEANING_COLOURS["toxic"], "down": MEANING_COLOURS["non_toxic"]}
REFERENCE = "#8A8F98"
"""For chance lines, the noise floor and other things to compare with."""
DASHED = {"color": REFERENCE, "dash": "dash", "width": 1}
SERIES = ("#7B61D9", "#2A9D8F", "#C2477F", "#B8A000", "#56B4E9", "#A0613A", "#5B7F2B", "#8A8F98")
"""For runs and other series that are not arms."""


def figure(*, height: int = 380, **layout: Any) -> go.Figure:
    """An empty figure. It has no template, so the page or the report sets its colours."""
    margin = {"l": 10, "r": 10, "t": 40, "b": 10}
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    base = go.Layout(height=height, colorway=SERIES, margin=margin, legend=legend, template={})
    return go.Figure(layout=base).update_layout(**layout)


def translucent(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def label(text: str) -> str:
    """Users' text for a name, tick or annotation. Plotly reads HTML tags and `%{...}` in these."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def hover(text: str, limit: int = 300) -> str:
    """Users' text for a tooltip: shortened, wrapped and escaped."""
    shortened = text if len(text) <= limit else f"{text[:limit]}…"
    return "<br>".join(label(line) for line in textwrap.wrap(shortened, 60))


def shaded(colour: str, **trace: object) -> go.Heatmap:
    """A heat map in one colour, whose cells show their `text`. The page shows through them."""
    return go.Heatmap(
        colorscale=[translucent(colour, opacity) for opacity in (0.06, 0.7)],
        showscale=False,
        texttemplate="%{text}",
        textfont_color="#1A1A1A",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    ).update(trace)


def as_grid(figure: go.Figure) -> go.Figure:
    """Axes for heat maps, whose rows read from the top."""
    figure.update_xaxes(type="category", showgrid=False)
    return figure.update_yaxes(type="category", showgrid=False, autorange="reversed")


def by_row(counts: Integers, **trace: object) -> go.Heatmap:
    """Each cell is shaded by its share of its row, so that a rare class still shows."""
    return shaded(
        SERIES[0],
        z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        zmin=0,
        zmax=1,
        textfont_size=15,
        hovertemplate="%{z:.1%} of its row<extra></extra>",
        **trace,
    )
