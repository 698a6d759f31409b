"""Figures of features."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.heat_maps import shaded
from cctk.charts.intervals import described, points
from cctk.schemes.scheme import Arm
from cctk.stats.coefficients import COEFFICIENT_NAMES, Agreement
from cctk.stats.estimate import Estimate


def agreement(questions: Sequence[tuple[str, Agreement]], arm: Arm) -> go.Figure:
    keys, places = ("pairwise", "alpha_ordinal"), list(range(len(questions)))
    figure = theme.figure(height=110 + 28 * len(questions), showlegend=False)
    titles = [COEFFICIENT_NAMES[key] for key in keys]
    figure.set_subplots(1, len(keys), shared_yaxes=True, subplot_titles=titles)
    for column, key in enumerate(keys, start=1):
        estimates = [found.coefficients[key] for _, found in questions]
        figure.add_trace(points(estimates, places, theme.ARM_COLOURS[arm]), 1, column)
    figure.update_annotations(font_size=14)
    figure.update_xaxes(zeroline=True, zerolinecolor=theme.REFERENCE, showgrid=True)
    return figure.update_yaxes(
        tickvals=places,
        ticktext=[theme.label(name) for name, _ in questions],
        range=[len(places) - 0.5, -0.5],
        zeroline=False,
    )


def shares(
    rows: Mapping[str, Sequence[Estimate | None]], columns: Sequence[str], arm: Arm
) -> go.Figure:
    """A grid of percentages. One that is missing or undefined is blank."""
    values = [[cell and cell.value for cell in row] for row in rows.values()]
    cells = shaded(
        theme.ARM_COLOURS[arm],
        z=values,
        x=[theme.label(name) for name in columns],
        y=[theme.label(name) for name in rows],
        zmin=0,
        zmax=1,
        text=[["" if value is None else f"{value:.0%}" for value in row] for row in values],
        customdata=[[described(cell, 2) if cell else "" for cell in row] for row in rows.values()],
        hovertemplate="%{y}, %{x}: %{customdata}<extra></extra>",
    )
    figure = theme.figure(height=150 + 30 * len(rows)).add_trace(cells)
    figure.update_xaxes(type="category", showgrid=False, side="top")
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
