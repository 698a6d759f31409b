"""Figures of what context did."""

from __future__ import annotations

from functools import partial

import numpy as np
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, whiskers
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers
from cctk.stats.switch_reports import SwitchReport

_BINS_EACH_WAY = 10


def against_noise(report: SwitchReport) -> go.Figure:
    """Numbers stand above the bars, where they take the page's own colour of text."""
    names = ["All switches", "Up<br>toxic only<br>with context", "Down<br>toxic only<br>without"]
    observed = report.of_ratings.observed
    counts, floor = list(observed.values()), [report.noise[kind] for kind in observed]
    left, right = [place - 0.2 for place in range(3)], [place + 0.2 for place in range(3)]
    figure = theme.figure(barmode="overlay", yaxis={"title": "Comments", "rangemode": "tozero"})
    figure.add_bar(
        name="Observed",
        x=left,
        y=counts,
        width=0.38,
        marker_color=[theme.SERIES[0], theme.SWITCH_COLOURS["up"], theme.SWITCH_COLOURS["down"]],
        hoverinfo="y+name",
    )
    figure.add_bar(
        name="If context did nothing",
        x=right,
        y=[estimate.value for estimate in floor],
        width=0.38,
        error_y=whiskers(floor, theme.REFERENCE),
        marker_color=theme.translucent(theme.REFERENCE, 0.4),
        hovertext=[described(estimate, 1) for estimate in floor],
        hoverinfo="text+name",
    )
    above = {"showarrow": False, "yanchor": "bottom", "font_size": 15}
    for x, number in zip(left, counts, strict=True):
        figure.add_annotation(x=x, y=number, text=f"{number:,}", **above)
    for x, estimate in zip(right, floor, strict=True):
        if estimate.value is not None:
            text = f"{estimate.value:,.{0 if estimate.value >= 10 else 1}f}"
            figure.add_annotation(x=x, y=estimate.high, text=text, **above)
    return figure.update_xaxes(tickvals=[0, 1, 2], ticktext=names, tickangle=0, zeroline=False)


def flow(table: Integers) -> go.Figure:
    """From the labels without context, on the left, to those with it.

    Toxic is on top, so a switch up goes up. The totals stand above and below, clear of the bands.
    """
    table = table[::-1, ::-1]
    gap, sides = 0.12 * table.sum(), {"Without context": table, "With context": table.T}
    # For each side, how far down each of the four bands starts.
    tops = [(of.cumsum().reshape(2, 2) - of) + [[0], [gap]] for of in sides.values()]
    stayed = theme.translucent(theme.REFERENCE, 0.2)
    up, down = (theme.translucent(theme.SWITCH_COLOURS[way], 0.6) for way in ("up", "down"))
    bands = {
        "Toxic in both": (0, 0, stayed),
        "Non-toxic in both": (1, 1, stayed),
        "Down": (0, 1, down),
        "Up": (1, 0, up),
    }
    figure = theme.figure(
        margin={"t": 56, "b": 36},
        xaxis={"visible": False, "range": [-0.04, 1.04], "fixedrange": True},
        yaxis={"visible": False, "range": [table.sum() + gap, 0], "fixedrange": True},
        showlegend=False,
    )
    for name, (start, end, colour) in bands.items():
        if size := table[start, end]:
            band = _band(tops[0][start, end], tops[1][end, start], size)
            figure.add_trace(band.update(fillcolor=colour, name=f"{name}: {size:,}"))
    for x, (side, of) in enumerate(sides.items()):
        toxic, non_toxic = of.sum(axis=1)
        edges = {"x0": x, "x1": x + (0.04 if x else -0.04), "line_width": 0}
        for meaning, top, size in (("toxic", 0, toxic), ("non_toxic", toxic + gap, non_toxic)):
            figure.add_shape(
                y0=top, y1=top + size, fillcolor=theme.MEANING_COLOURS[meaning], **edges
            )
        align = "right" if x else "left"
        place = {"x": x, "xref": "paper", "yref": "paper", "xanchor": align, "align": align}
        total = partial(figure.add_annotation, showarrow=False, font_size=14, **place)
        total(y=1, yanchor="bottom", text=f"<b>{side}</b><br>Toxic: {toxic:,}")
        total(y=0, yanchor="top", text=f"Non-toxic: {non_toxic:,}")
    return figure


def _band(left_top: float, right_top: float, size: int) -> go.Scatter:
    x = np.linspace(0, 1, 25)
    top = left_top + (right_top - left_top) * (1 - np.cos(np.pi * x)) / 2
    outline = {"x": np.append(x, x[::-1]), "y": np.append(top, (top + size)[::-1])}
    return go.Scatter(
        **outline, fill="toself", mode="none", hoveron="fills", hoverlabel_namelength=-1
    )


def shift(by_comment: Floats, mean: Estimate) -> go.Figure:
    """A histogram of the comments' shifts, with their mean and its interval on the same axis."""
    known = by_comment[~np.isnan(by_comment)]
    bins = np.rint(known.round(9) * _BINS_EACH_WAY).astype(np.int64) + _BINS_EACH_WAY
    centres = np.arange(-_BINS_EACH_WAY, _BINS_EACH_WAY + 1) / _BINS_EACH_WAY
    colours = theme.SWITCH_COLOURS
    figure = theme.figure(
        showlegend=False, xaxis_title="Score with context minus without", yaxis_title="Comments"
    )
    figure.add_bar(
        x=centres,
        y=np.bincount(bins, minlength=len(centres)),
        marker_color=np.select(
            [centres > 0, centres < 0], [colours["up"], colours["down"]], theme.REFERENCE
        ),
        hovertemplate="%{y:,} comments near %{x:+.1f}<extra></extra>",
    )
    if mean.low is not None:
        band = theme.translucent(theme.SERIES[0], 0.3)
        figure.add_vrect(mean.low, mean.high, fillcolor=band, line_width=0)
    figure.add_vline(mean.value, line={"color": theme.SERIES[0], "width": 2})
    text = f"Mean {mean.text()}" if mean.low is not None else f"Mean {mean.value:z.3f}"
    return figure.add_annotation(
        x=mean.value, y=1, yref="paper", yanchor="bottom", text=text, showarrow=False, font_size=14
    )
