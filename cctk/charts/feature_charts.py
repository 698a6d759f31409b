"""Figures of features."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.heat_maps import as_grid, shaded
from cctk.charts.intervals import described, panels, points
from cctk.schemes.scheme import Arm
from cctk.stats.coefficients import COEFFICIENT_NAMES, Agreement
from cctk.stats.estimate import Estimate


def agreement(questions: Sequence[tuple[str, Agreement]], arm: Arm) -> go.Figure:
    keys, places = ("pairwise", "alpha_ordinal"), list(range(len(questions)))
    titles, rows = [COEFFICIENT_NAMES[key] for key in keys], [name for name, _ in questions]
    figure = panels(titles, rows, height=110 + 28 * len(rows), showlegend=False)
    for column, key in enumerate(keys, start=1):
        estimates = [found.coefficients[key] for _, found in questions]
        figure.add_trace(points(estimates, places, theme.ARM_COLOURS[arm]), 1, column)
    return figure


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
    return as_grid(theme.figure(height=150 + 30 * len(rows), xaxis_side="top").add_trace(cells))
