"""A leaderboard's figures."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, points, whiskers
from cctk.stats.estimate import Estimate
from cctk.stats.scorecard import SCORECARD

Entries = Mapping[str, Mapping[str, Estimate]]
"""Each entry's metrics, by its name, from the best down."""

_NAMED = len(theme.SERIES) - 1


def ranking(entries: Entries, metric: str) -> go.Figure:
    figure = theme.figure(height=110 + 30 * len(entries), showlegend=False)
    for place, (name, metrics) in enumerate(entries.items()):
        figure.add_trace(points([metrics[metric]], [theme.label(name)], _colour(place)))
    figure.update_xaxes(title=SCORECARD[metric].title)
    return figure.update_yaxes(type="category", autorange="reversed")


def scatter(entries: Entries, x: str, y: str, *, legend: bool = True) -> go.Figure:
    """One point an entry that has both values. The leaders have a colour each."""
    titles = {"xaxis_title": SCORECARD[x].title, "yaxis_title": SCORECARD[y].title}
    figure = theme.figure(height=440 if legend else 320, showlegend=legend, **titles)
    for place, (name, metrics) in enumerate(entries.items()):
        if metrics[x].value is None or metrics[y].value is None:
            continue
        colour = _colour(place)
        told = (f"{SCORECARD[metric].title} {described(metrics[metric])}" for metric in (x, y))
        figure.add_scatter(
            x=[metrics[x].value],
            y=[metrics[y].value],
            error_x=whiskers([metrics[x]], theme.translucent(colour, 0.35)),
            error_y=whiskers([metrics[y]], theme.translucent(colour, 0.35)),
            mode="markers",
            marker={"color": colour, "size": 11},
            name=theme.label(name),
            showlegend=place < _NAMED,
            hovertext="<br>".join([theme.hover(name), *told]),
            hoverinfo="text",
        )
    return figure


def precision_recall(entries: Entries) -> go.Figure:
    """With lines of equal F1."""
    figure = scatter(entries, "recall", "precision")
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.linspace(f1 / (2 - f1), 1, 80)
        precision = f1 * recall / (2 * recall - f1)
        line = {"color": theme.REFERENCE, "width": 1, "dash": "dot"}
        figure.add_scatter(x=recall, y=precision, line=line, showlegend=False, hoverinfo="skip")
        note = {"text": f"F1 {f1}", "showarrow": False, "xanchor": "left"}
        figure.add_annotation(x=1, y=precision[-1], font={"color": theme.REFERENCE}, **note)
    return figure.update_xaxes(range=[-0.02, 1.08]).update_yaxes(range=[-0.02, 1.04])


def _colour(place: int) -> str:
    return theme.SERIES[place] if place < _NAMED else theme.REFERENCE
