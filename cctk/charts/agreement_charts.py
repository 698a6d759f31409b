"""Figures of agreement: in each arm, on each feature, and between annotators."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, panels, points
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.stats.agreement_reports import SUBSET_NAMES, AgreementReport
from cctk.stats.bootstrap import ratio
from cctk.stats.coefficients import COEFFICIENT_NAMES, Agreement
from cctk.stats.estimate import Estimate

_MOST_WITH_NUMBERS = 8
_LONGEST_NAME = 14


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


def severities(names: Sequence[str], estimates: Sequence[Estimate], arm: Arm) -> go.Figure:
    order = sorted(range(len(names)), key=lambda person: estimates[person].value or 0)
    figure = theme.figure(height=_height(names), margin_t=10)
    ranked = [estimates[person] for person in order]
    figure.add_trace(points(ranked, range(len(names)), theme.ARM_COLOURS[arm]))
    figure.update_xaxes(title="Rating minus the others' mean", showgrid=True)
    figure.add_vline(0, line_color=theme.REFERENCE, line_width=1)
    return figure.update_yaxes(_ticks([_shortened(names[person]) for person in order]))


def pairs(names: Sequence[str], estimates: Sequence[Sequence[Estimate]], arm: Arm) -> go.Figure:
    shares = [
        [None if one == other else cell.value for other, cell in enumerate(row)]
        for one, row in enumerate(estimates)
    ]
    numbered = len(names) <= _MOST_WITH_NUMBERS
    cells = theme.shaded(
        theme.ARM_COLOURS[arm],
        z=shares,
        text=[[f"{z:.2f}" if numbered and z is not None else "" for z in row] for row in shares],
        hovertext=[
            [
                f"{theme.label(one)} and {theme.label(other)}<br>{described(cell)}"
                for other, cell in zip(names, row, strict=True)
            ]
            for one, row in zip(names, estimates, strict=True)
        ],
        hoverinfo="text",
    )
    figure = theme.figure(height=_height(names), margin_t=10)
    key = {"orientation": "h", "thickness": 10, "y": 1, "yanchor": "bottom", "nticks": 4}
    figure.add_trace(cells.update(showscale=not numbered, colorbar=key))
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [f"{_shortened(name)} ({number})" for name, number in zip(names, numbers, strict=True)]
    figure.update_xaxes(_ticks(numbers), showgrid=False, tickangle=0, tickfont_size=10)
    return figure.update_yaxes(_ticks(rows), showgrid=False, autorange="reversed")


def _height(names: Sequence[str]) -> int:
    return max(320, 140 + 22 * len(names))


def _shortened(name: str) -> str:
    """Both ends are kept, as ids often differ at only one of them."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _ticks(names: Sequence[str]) -> dict[str, object]:
    """Names as ticks on a numbered axis: Plotly would take a name such as 2024 for a number."""
    ticks = [theme.label(name) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": ticks, "zeroline": False}
