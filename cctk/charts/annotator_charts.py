"""Figures that compare annotators."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, points
from cctk.schemes.scheme import Arm, Scheme
from cctk.stats.estimate import Estimate

_MOST_WITH_NUMBERS = 8
_LONGEST_NAME = 14


def ranked(names: Sequence[str], estimates: Sequence[Estimate], arm: Arm, axis: str) -> go.Figure:
    order = sorted(range(len(names)), key=lambda person: estimates[person].value or 0)
    figure = theme.figure(height=_height(names), margin_t=10)
    in_order = [estimates[person] for person in order]
    figure.add_trace(points(in_order, range(len(names)), theme.ARM_COLOURS[arm]))
    figure.update_xaxes(title=axis, showgrid=True)
    figure.add_vline(0, line_color=theme.REFERENCE, line_width=1)
    return figure.update_yaxes(_ticks([_shortened(names[person]) for person in order]))


def code_use(names: Sequence[str], counts: Sequence[Sequence[int]], scheme: Scheme) -> go.Figure:
    """A bar for each person, the harshest on top. Codes of one meaning darken as they rise."""
    shares = np.array(counts) / np.sum(counts, axis=1, keepdims=True)
    order = np.argsort(shares @ [code.normalised for code in scheme.codes], kind="stable")
    figure = theme.figure(height=_height(names), barmode="stack", legend_traceorder="normal")
    for place, code in enumerate(scheme.codes):
        alike = [each for each in scheme.codes if each.meaning == code.meaning]
        opacity = 0.3 + 0.7 * (alike.index(code) + 1) / len(alike)
        figure.add_bar(
            x=shares[order, place],
            y=list(range(len(names))),
            customdata=np.array(counts)[order, place],
            name=theme.label(code.name),
            orientation="h",
            marker_color=theme.translucent(theme.MEANING_COLOURS[code.meaning], opacity),
            hovertemplate="%{x:.0%}, n = %{customdata:,}",
        )
    figure.update_xaxes(title="Share of their ratings", tickformat=".0%", range=[0, 1])
    return figure.update_yaxes(_ticks([_shortened(names[person]) for person in order]))


def paces(by_name: Mapping[str, pd.DataFrame], marked: Collection[str]) -> go.Figure:
    """A line for each person, through `until` and `seconds`. Only the `marked` are told apart."""
    figure = theme.figure()
    for name, pace in by_name.items():
        faint = {"color": theme.translucent(theme.REFERENCE, 0.6), "width": 1}
        figure.add_scatter(
            x=pace["until"],
            y=pace["seconds"],
            name=theme.label(_shortened(name)),
            mode="lines+markers",
            line={"width": 2.5} if name in marked else faint,
            marker_size=6 if name in marked else 4,
            showlegend=name in marked,
            hovertemplate="%{y:.1f} s, up to rating %{x:,}",
        )
    figure.update_layout(showlegend=bool(marked))
    figure.update_xaxes(title="Ratings made so far", rangemode="tozero")
    return figure.update_yaxes(title="Median seconds a rating", rangemode="tozero")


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
