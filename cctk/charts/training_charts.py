"""A run's learning curves, and predicted against observed shifts."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme

Curves = Sequence[Mapping[str, Any]]

_GROUPS = 10


def losses(curves: Curves) -> go.Figure:
    figure = _by_epoch("Loss: training dotted, validation solid")
    _add_folds(figure, curves, "train_loss", dash="dot", showlegend=False)
    _add_folds(figure, curves, "validation_loss")
    return figure


def validation(curves: Curves, measure: str) -> go.Figure:
    figure = _by_epoch(f"Validation {measure}")
    _add_folds(figure, curves, "validation")
    return figure


def shifts(tests: pd.DataFrame) -> go.Figure:
    """The mean shift of each tenth of the test comments, by their predicted shift."""
    comments = tests.groupby("comment_id")[["predicted_shift", "shift"]].mean()
    tenth = comments["predicted_shift"].rank(method="first").sub(1) * _GROUPS // len(comments)
    groups = comments.groupby(tenth)
    means, margins = groups.mean(), 1.96 * groups["shift"].sem()
    figure = theme.figure(xaxis_title="Predicted shift", yaxis_title="Observed shift")
    ends = [means["predicted_shift"].min(), means["predicted_shift"].max()]
    for name, heights, dash in (
        ("A perfect model", ends, "dot"),
        ("A constant", [comments["shift"].mean()] * 2, "dash"),
    ):
        line = {"color": theme.REFERENCE, "dash": dash}
        figure.add_scatter(x=ends, y=heights, name=name, mode="lines", line=line, hoverinfo="skip")
    return figure.add_scatter(
        x=means["predicted_shift"],
        y=means["shift"],
        error_y={"array": margins, "thickness": 2},
        customdata=groups.size(),
        name="A tenth of the test comments, with its 95% interval",
        mode="markers",
        marker={"color": theme.SERIES[0], "size": 9},
        hovertemplate="Predicted %{x:.3f}, observed %{y:.3f}, n = %{customdata}<extra></extra>",
    )


def _by_epoch(title: str) -> go.Figure:
    return theme.figure(height=300, xaxis={"title": "Epoch", "dtick": 1}, yaxis_title=title)


def _add_folds(
    figure: go.Figure, curves: Curves, name: str, dash: str = "solid", showlegend: bool = True
) -> None:
    for fold in sorted({point["fold"] for point in curves}):
        points = [point for point in curves if point["fold"] == fold]
        figure.add_scatter(
            x=[point["epoch"] for point in points],
            y=[point[name] for point in points],
            name=f"Fold {fold}",
            legendgroup=str(fold),
            showlegend=showlegend,
            mode="lines+markers",
            line={"color": theme.SERIES[(fold - 1) % len(theme.SERIES)], "dash": dash},
        )
