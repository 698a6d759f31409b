"""Figures of how models learn, and how well they do."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import bars_of_means, column_whiskers
from cctk.stats.curves import GRID, Curve
from cctk.stats.roc import Confusion

_BELOW = {"orientation": "h", "x": 0, "y": -0.2, "yanchor": "top"}
_LEGEND_CHARACTERS = 46
"""In a line of a legend that fits a phone."""
Curves = Sequence[Mapping[str, Any]]

_GROUPS = 10
_MOST_POINTS = 2_000


def roc(curves: Mapping[str, Curve], *, folds: bool = False) -> go.Figure:
    return _curves(curves, "False positive rate", "Recall", (0, 1), folds)


def precision_recall(
    curves: Mapping[str, Curve], base_rate: float, *, folds: bool = False
) -> go.Figure:
    return _curves(curves, "Recall", "Precision", (base_rate,) * 2, folds)


def calibration(bins: pd.DataFrame) -> go.Figure:
    figure = _unit_square("Mean prediction", "Share that is toxic", (0, 1), 340)
    return figure.add_scatter(
        x=bins["prediction"],
        y=bins["toxic"],
        error_y=column_whiskers(bins["toxic"], bins["low"], bins["high"]),
        customdata=bins["n"],
        mode="lines+markers",
        line_color=theme.SERIES[0],
        showlegend=False,
        hovertemplate="Predicted %{x:.2f}, toxic %{y:.2f}<br>n = %{customdata:,}<extra></extra>",
    )


def confusion(counts: Confusion) -> go.Figure:
    cells = theme.by_row(
        np.array([[counts.tp, counts.fn], [counts.fp, counts.tn]]),
        x=["Flagged", "Not flagged"],
        y=["Toxic", "Non-toxic"],
        text=[
            [f"<b>{counts.tp:,}</b><br>caught", f"<b>{counts.fn:,}</b><br>missed"],
            [f"<b>{counts.fp:,}</b><br>false alarms", f"<b>{counts.tn:,}</b><br>rightly passed"],
        ],
    )
    return theme.as_grid(theme.figure(height=340).add_trace(cells))


def level_confusion(counts: pd.DataFrame) -> go.Figure:
    """Gold levels are the rows."""
    cells, names = counts.to_numpy(), [theme.label(name) for name in counts.index]
    titles = {"xaxis_title": "Predicted level", "yaxis_title": "Gold level"}
    figure = theme.as_grid(theme.figure(height=140 + 55 * len(names), **titles))
    return figure.add_trace(
        theme.by_row(cells, x=names, y=names, text=cells, texttemplate="%{text:,}")
    )


def _curves(
    curves: Mapping[str, Curve], x: str, y: str, chance: tuple[float, ...], folds: bool
) -> go.Figure:
    wrapped = [textwrap.wrap(name, _LEGEND_CHARACTERS) for name in curves]
    figure = _unit_square(x, y, chance, 380 + 20 * sum(map(len, wrapped)))
    hover = f"{x} %{{x:.2f}}, {y.lower()} %{{y:.2f}}<br>Threshold %{{customdata:.3f}}"
    traces = []
    for name, curve, colour in zip(wrapped, curves.values(), cycle(theme.SERIES)):
        label = "<br>".join(map(theme.label, name))
        shared = {"legendgroup": label, "mode": "lines", "showlegend": False}
        if band := curve.band:
            outline = {"x": np.append(GRID, GRID[::-1]), "y": np.append(band[0], band[1][::-1])}
            fill = {"fill": "toself", "fillcolor": theme.translucent(colour, 0.12)}
            traces.append(shared | outline | fill | {"line": {"width": 0}, "hoverinfo": "skip"})
        lines = [(label, curve.heights.mean(axis=0), curve.thresholds.mean(axis=0))]
        if folds:
            titles = [f"Fold {fold}" for fold in curve.folds]
            lines += zip(titles, curve.heights, curve.thresholds, strict=True)
        for line, heights, thresholds in lines:
            style = {"color": colour, "width": 2.5 if line == label else 0.7}
            points = {"x": GRID, "y": heights, "customdata": thresholds, "line": style}
            tooltip = {"hovertemplate": f"{line}<br>{hover}<extra></extra>"}
            traces.append(shared | points | tooltip | {"name": line, "showlegend": line == label})
    return figure.add_traces(traces)


def _unit_square(x: str, y: str, dashed: tuple[float, ...], height: int) -> go.Figure:
    axis = {"range": [-0.01, 1.02], "dtick": 0.2, "showgrid": True, "zeroline": False}
    figure = theme.figure(height=height, legend=_BELOW, showlegend=True)
    figure.update_layout(xaxis=axis | {"title": x}, yaxis=axis | {"title": y})
    return figure.add_shape(type="line", x0=0, x1=1, y0=dashed[0], y1=dashed[1], line=theme.DASHED)


def learning(curves: Curves, title: str, solid: str, dotted: str | None = None) -> go.Figure:
    """Each fold's values by epoch. `solid` and `dotted` are keys of the curves' points."""
    figure = theme.figure(height=300, xaxis={"title": "Epoch", "dtick": 1}, yaxis_title=title)
    lines = {dotted: "dot", solid: "solid"} if dotted else {solid: "solid"}
    for key, fold in product(lines, sorted({point["fold"] for point in curves})):
        points = [point for point in curves if point["fold"] == fold]
        figure.add_scatter(
            x=[point["epoch"] for point in points],
            y=[point[key] for point in points],
            name=f"Fold {fold}",
            legendgroup=str(fold),
            showlegend=key == solid,
            mode="lines+markers",
            line={"color": theme.SERIES[(fold - 1) % len(theme.SERIES)], "dash": lines[key]},
        )
    return figure


def shifts(tests: pd.DataFrame) -> go.Figure:
    """The mean shift of each tenth of the test comments, by their predicted shift."""
    comments = tests.groupby("comment_id")[["predicted_shift", "shift"]].mean()
    tenths = _tenths(comments["predicted_shift"], comments["shift"])
    figure = theme.figure(xaxis_title="Predicted shift", yaxis_title="Observed shift")
    ends = [min(tenths.x), max(tenths.x)]
    for name, heights, dash in (
        ("A perfect model", ends, "dot"),
        ("A constant", [comments["shift"].mean()] * 2, "dash"),
    ):
        line = {"color": theme.REFERENCE, "dash": dash}
        figure.add_scatter(x=ends, y=heights, name=name, mode="lines", line=line, hoverinfo="skip")
    return figure.add_trace(tenths)


def tracking(comments: pd.DataFrame) -> go.Figure:
    """People's `shift` against the `model_shift`: each comment, and the mean of each tenth."""
    figure = theme.figure(xaxis_title="The model's shift", yaxis_title="People's shift")
    drawn = comments.sample(min(len(comments), _MOST_POINTS), random_state=0).round(4)
    figure.add_scatter(
        x=drawn["model_shift"],
        y=drawn["shift"],
        name="A comment" + (f", of {len(drawn):,} drawn" if len(drawn) < len(comments) else ""),
        mode="markers",
        marker={"color": theme.translucent(theme.REFERENCE, 0.35), "size": 5},
        hovertemplate="Model %{x:.3f}, people %{y:.3f}<extra></extra>",
    )
    return figure.add_trace(_tenths(comments["model_shift"], comments["shift"]))


def _tenths(predicted: pd.Series, observed: pd.Series) -> go.Scatter:
    tenth = predicted.rank(method="first").sub(1) * _GROUPS // len(predicted)
    groups = observed.groupby(tenth)
    return go.Scatter(
        x=predicted.groupby(tenth).mean(),
        y=groups.mean(),
        error_y=bars_of_means(observed, tenth),
        customdata=groups.size(),
        name="A tenth of the comments, 95% interval",
        mode="markers",
        marker={"color": theme.SERIES[0], "size": 9},
        hovertemplate="Predicted %{x:.3f}, observed %{y:.3f}, n = %{customdata}<extra></extra>",
    )
