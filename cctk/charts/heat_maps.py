"""Grids of shaded cells."""

import numpy as np
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.stats.rated import Integers


def shaded(colour: str, **trace: object) -> go.Heatmap:
    """A heat map in one colour, whose cells show their `text`. The page shows through them."""
    return go.Heatmap(
        colorscale=[theme.translucent(colour, opacity) for opacity in (0.06, 0.7)],
        showscale=False,
        texttemplate="%{text}",
        textfont_color="#1A1A1A",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    ).update(trace)


def as_grid(figure: go.Figure) -> go.Figure:
    """Axes for heat maps, whose rows read from the top."""
    figure.update_xaxes(type="category", showgrid=False)
    return figure.update_yaxes(type="category", showgrid=False, autorange="reversed")


def by_row(counts: Integers, **trace: object) -> go.Heatmap:
    """Each cell is shaded by its share of its row, so that a rare class still shows."""
    return shaded(
        theme.SERIES[0],
        z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        zmin=0,
        zmax=1,
        textfont_size=15,
        hovertemplate="%{z:.1%} of its row<extra></extra>",
        **trace,
    )
