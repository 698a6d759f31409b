"""Estimates as points with their intervals."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import scipy

from cctk.charts import theme
from cctk.stats.estimate import Estimate

_LABEL_WIDTH = 24


def bars_of_means(values: pd.Series, groups: pd.Series) -> dict[str, Any]:
    """Plotly's error bars for each group's mean: Student's 95% interval, or none for one value."""
    grouped = values.groupby(groups)
    reach = scipy.special.stdtrit(grouped.count() - 1, 0.975) * grouped.sem()
    return {"array": reach.fillna(0), "thickness": 1.5}


def whiskers(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    """Plotly's error bars, with none for an estimate that has no interval."""

    def gap(low: float | None, high: float | None) -> float | None:
        return None if low is None or high is None else high - low

    return {
        "array": [gap(estimate.value, estimate.high) for estimate in estimates],
        "arrayminus": [gap(estimate.low, estimate.value) for estimate in estimates],
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


def described(estimate: Estimate, digits: int = 3) -> str:
    return f"{estimate.text(digits)}, n = {estimate.n:,}"


def points(
    estimates: Sequence[Estimate], places: Sequence[Any], colour: str, **trace: Any
) -> go.Scatter:
    """Estimates along the x axis, each at its place on the y axis."""
    return go.Scatter(
        x=[estimate.value for estimate in estimates],
        y=list(places),
        error_x=whiskers(estimates, colour),
        mode="markers",
        marker={"color": colour, "size": 9},
        hovertext=[described(estimate) for estimate in estimates],
        hoverinfo="text",
        **trace,
    )


def panels(titles: Sequence[str], rows: Sequence[str], **layout: Any) -> go.Figure:
    """Empty panels side by side, for `points`. They share their rows, numbered from 0 down."""
    figure = theme.figure(**layout)
    figure.set_subplots(1, len(titles), shared_yaxes=True, subplot_titles=titles)
    figure.update_annotations(font_size=14)
    figure.update_xaxes(zeroline=True, zerolinecolor=theme.REFERENCE, showgrid=True)
    places, ticks = list(range(len(rows))), [theme.label(name) for name in rows]
    return figure.update_yaxes(
        tickvals=places, ticktext=ticks, range=[len(rows) - 0.5, -0.5], zeroline=False
    )


def forest(
    rows: Sequence[tuple[str, Estimate | None]],
    axis: str,
    *,
    whole: Estimate | None = None,
    marked: Collection[str] = (),
) -> go.Figure:
    """A forest plot: named estimates from top to bottom, beside a line at 0.

    The interval of `whole` is a band behind them. `marked` rows differ in colour and in shape.
    A row with no estimate is a heading.
    """
    found = {at: estimate for at, (_, estimate) in enumerate(rows) if estimate is not None}
    figure = theme.figure(height=80 + 36 * len(rows), margin_t=10, showlegend=False)
    for is_marked, colour, symbol in ((False, 0, "circle"), (True, 2, "diamond")):
        places = [at for at in found if (rows[at][0] in marked) == is_marked]
        trace = points([found[at] for at in places], places, theme.SERIES[colour])
        figure.add_trace(trace.update(marker_symbol=symbol, cliponaxis=False))
    upright = {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    if whole and whole.low is not None:
        shade = theme.translucent(theme.REFERENCE)
        figure.add_shape(x0=whole.low, x1=whole.high, fillcolor=shade, line_width=0, **upright)
    figure.add_shape(type="line", x0=0, x1=0, line=theme.DASHED, **upright)
    lines = [textwrap.wrap(name, _LABEL_WIDTH, max_lines=2, placeholder="…") for name, _ in rows]
    ticks = ["<br>".join(map(theme.label, each)) for each in lines]
    return figure.update_xaxes(title=axis, showgrid=True, zeroline=False).update_yaxes(
        tickvals=list(range(len(rows))),
        ticktext=[tick if at in found else f"<b>{tick}</b>" for at, tick in enumerate(ticks)],
        range=[len(rows) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
        automargin=True,
    )


def column_whiskers(value: pd.Series, low: pd.Series, high: pd.Series) -> dict[str, Any]:
    return {"array": high - value, "arrayminus": value - low, "thickness": 1.2, "width": 0}


def dot_plot(
    table: pd.DataFrame,
    rows: str,
    value: str,
    title: str,
    series: str | None = None,
    reference: float | None = None,
) -> go.Figure:
    """A dot for each `value`, with whiskers from `Low` to `High`; one colour for each series."""
    table = table.dropna(subset=value)
    groups = list(table.groupby(series, sort=False)) if series else [("", table)]
    figure = theme.figure(
        height=130 + 12 * (table[rows].nunique() + len(table)),
        xaxis={"title": title, "showgrid": True, "zeroline": True},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
        scattermode="group",
        scattergap=0.4,
        showlegend=series is not None,
    )
    if reference is not None:
        figure.add_shape(
            type="line", x0=reference, x1=reference, y0=0, y1=1, yref="paper", line=theme.DASHED
        )
    for name, group in groups:
        figure.add_scatter(
            x=group[value],
            y=group[rows].map(theme.label),
            error_x=column_whiskers(group[value], group["Low"], group["High"]),
            customdata=group["n"],
            name=theme.label(name),
            mode="markers",
            marker_size=9,
            cliponaxis=False,
            orientation="h",
            hovertemplate="%{x:.3f}, n = %{customdata:,}<extra></extra>",
        )
    return figure
