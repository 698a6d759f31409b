"""Figures that compare annotators."""

from collections.abc import Sequence

import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.heat_maps import shaded
from cctk.charts.intervals import described, points
from cctk.schemes.scheme import Arm
from cctk.stats.estimate import Estimate

_MOST_WITH_NUMBERS = 8
_LONGEST_NAME = 14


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
    cells = shaded(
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
