"""A language model's shifts against people's."""

import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import bars_of_means
from cctk.stats.labels import Floats


def shift_by_shift(people: Floats, model: Floats) -> go.Figure:
    """The model's mean shift, among comments on which people shifted alike to the nearest 0.2."""
    both = pd.DataFrame({"people": people, "model": model}).dropna()
    alike = (both["people"] * 5).round()
    groups = both.groupby(alike)
    means = groups.mean()
    figure = theme.figure(
        height=340, xaxis_title="People's shift", yaxis_title="The model's shift", showlegend=False
    )
    figure.update_xaxes(zeroline=True, zerolinecolor=theme.REFERENCE)
    figure.update_yaxes(zeroline=True, zerolinecolor=theme.REFERENCE)
    return figure.add_scatter(
        x=means["people"],
        y=means["model"],
        error_y=bars_of_means(both["model"], alike),
        customdata=groups.size(),
        mode="markers",
        marker={"color": theme.SERIES[0], "size": 9},
        hovertemplate="People %{x:.2f}, model %{y:.3f}, n = %{customdata:,}<extra></extra>",
    )
