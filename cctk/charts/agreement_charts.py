"""Figures of agreement: in each arm, and on each feature."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, panels, points
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.stats.agreement_reports import SUBSET_NAMES, AgreementReport
from cctk.stats.bootstrap import ratio
from cctk.stats.coefficients import COEFFICIENT_NAMES, Agreement
from cctk.stats.estimate import Estimate


def coefficients(report: AgreementReport, subsets: Sequence[str]) -> go.Figure:
    """A panel for each subset. Variance is left to the table, as it runs the other way."""
    keys = [key for key in COEFFICIENT_NAMES if key != "variance"]
    titles = [f"{SUBSET_NAMES[subset]} comments" for subset in subsets]
    rows = [COEFFICIENT_NAMES[key] for key in keys]
    figure = panels(titles, rows, height=400, margin_t=70, legend_y=1.1)
    arms = report.rated_arms
    for order, (arm, found) in enumerate(arms.items()):
        places = [row + 0.3 * (order - (len(arms) - 1) / 2) for row in range(len(keys))]
        for column, subset in enumerate(subsets, start=1):
            estimates = [found.subsets[subset].coefficients[key] for key in keys]
            legend = {"name": ARM_NAMES[arm], "legendgroup": arm, "showlegend": column == 1}
            figure.add_trace(points(estimates, places, theme.ARM_COLOURS[arm], **legend), 1, column)
    return figure.update_xaxes(rangemode="tozero", matches="x")


def coincidences(report: AgreementReport) -> go.Figure:
    arms, names = report.rated_arms, [theme.label(name) for name in report.categories.names]
    titles = [ARM_NAMES[arm] for arm in arms]
    figure = theme.figure(height=130 + 55 * len(names))
    figure.set_subplots(1, len(arms), shared_yaxes=True, subplot_titles=titles)
    for column, (arm, found) in enumerate(arms.items(), start=1):
        matrix = found.subsets["all"].coincidences
        cells = theme.shaded(
            theme.ARM_COLOURS[arm],
            z=ratio(matrix, matrix.sum(axis=1, keepdims=True)),
            x=names,
            y=names,
            zmin=0,
            zmax=1,
            text=[[f"{cell:,.1f}" for cell in row] for row in matrix],
            hovertemplate="%{y} with %{x}: %{text}, %{z:.0%} of the row<extra></extra>",
        )
        figure.add_trace(cells, 1, column)
    return theme.as_grid(figure.update_annotations(font_size=14))


def by_question(questions: Sequence[tuple[str, Agreement]], arm: Arm) -> go.Figure:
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
    cells = theme.shaded(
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
    return theme.as_grid(
        theme.figure(height=150 + 30 * len(rows), xaxis_side="top").add_trace(cells)
    )
