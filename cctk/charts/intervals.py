"""Estimates as points with their intervals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.stats.estimate import Estimate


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
