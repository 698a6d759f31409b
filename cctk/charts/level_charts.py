"""Predicted levels against gold ones."""

import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.heat_maps import by_row


def confusion(counts: pd.DataFrame) -> go.Figure:
    """Gold levels are the rows."""
    cells, names = counts.to_numpy(), [theme.label(name) for name in counts.index]
    axis = {"type": "category", "showgrid": False}
    figure = theme.figure(
        height=140 + 55 * len(names),
        xaxis=axis | {"title": "Predicted level"},
        yaxis=axis | {"title": "Gold level", "autorange": "reversed"},
    )
    return figure.add_trace(by_row(cells, x=names, y=names, text=cells, texttemplate="%{text:,}"))
