"""Figures of a study's comments, after those in Xenos's thesis."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.schemes.scheme import ARM_NAMES, Arm, Meaning
from cctk.stats.rated import Integers

Classes = tuple[int, int]
"""The numbers of non-toxic and of toxic comments."""

_MOST_BARS = 12
_HEIGHT = 320


def lengths(characters: Mapping[str, Integers]) -> go.Figure:
    """Boxes from quartiles, so that the figure's size does not grow with the study."""
    figure = theme.figure(height=_HEIGHT, showlegend=False, xaxis_title="Characters")
    for name, values in characters.items():
        low, median, high = np.percentile(values, [25, 50, 75])
        near = values[np.abs(values - (low + high) / 2) <= 2 * (high - low)]
        figure.add_box(
            y=[f"{name}<br>n = {len(values):,}"],
            q1=[low],
            median=[median],
            q3=[high],
            lowerfence=[near.min(initial=int(low))],
            upperfence=[near.max(initial=int(high))],
            orientation="h",
            hoverinfo="x",
        )
    return figure.update_yaxes(autorange="reversed")


def classes(by_arm: Mapping[Arm, Classes]) -> go.Figure:
    figure = theme.figure(height=_HEIGHT, showlegend=True, yaxis_title="Comments")
    for arm, counts in by_arm.items():
        figure.add_trace(_bars(arm, x=["Non-toxic", "Toxic"], y=counts, texttemplate="%{y:,}"))
    return figure


def classes_by_parent(by_arm: Mapping[Arm, Sequence[Classes]]) -> go.Figure:
    """Given each arm's classes under non-toxic parents, then under toxic ones."""
    axis = {"title": "Toxic comments", "tickformat": ".0%", "rangemode": "nonnegative"}
    figure = theme.figure(height=_HEIGHT, showlegend=True, yaxis=axis)
    for arm, groups in by_arm.items():
        shares = [toxic / (rest + toxic) if rest + toxic else None for rest, toxic in groups]
        counts = [f"{toxic:,} of {rest + toxic:,}" for rest, toxic in groups]
        figure.add_trace(_bars(arm, x=["Non-toxic parent", "Toxic parent"], y=shares, text=counts))
    return figure


def rating_counts(tallies: Mapping[Meaning, Mapping[Arm, Integers]]) -> go.Figure:
    """Given how many comments have 0, 1, 2, ... ratings of each meaning."""
    figure = theme.figure(height=_HEIGHT, showlegend=True, yaxis_title="Comments")
    figure.set_subplots(1, len(tallies), shared_yaxes=True)
    for column, (meaning, by_arm) in enumerate(tallies.items(), start=1):
        spans = _spans(by_arm.values())
        for arm, tally in by_arm.items():
            comments = [int(tally[span].sum()) for span in spans.values()]
            bars = _bars(arm, x=list(spans), y=comments, showlegend=column == 1)
            figure.add_trace(bars, 1, column)
        title = f"{meaning.replace('_', '-').capitalize()}<br>ratings"
        figure.update_xaxes(title=title, type="category", row=1, col=column)
    return figure


def _spans(tallies: Collection[Integers]) -> dict[str, slice]:
    """Each bar's name, and the numbers of ratings that it stands for.

    Where a bar for each number would be too many, the top twentieth of the comments share the last
    bar, and the other bars grow as wide as they must.
    """
    end = usual_end = max(map(len, tallies))
    if end > _MOST_BARS:
        usual_end = 1 + max(int(np.searchsorted(of.cumsum(), 0.95 * of.sum())) for of in tallies)
    width = math.ceil(usual_end / _MOST_BARS)
    starts = range(0, usual_end, width)
    names = [str(at) if width == 1 else f"{at:,}–{at + width - 1:,}" for at in starts]
    spans = {name: slice(at, at + width) for name, at in zip(names, starts, strict=True)}
    if (rest := starts[-1] + width) < end:
        spans[f"{rest:,}+"] = slice(rest, end)
    return spans


def _bars(arm: Arm, **trace: object) -> go.Bar:
    return go.Bar(
        name=ARM_NAMES[arm], legendgroup=arm, marker_color=theme.ARM_COLOURS[arm], **trace
    )
