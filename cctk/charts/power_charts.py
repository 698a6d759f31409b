"""Power against cost, for the planner."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from cctk.charts import theme

_COLOURS = {"groups": theme.SERIES[0], "counterbalanced": theme.SERIES[1]}
_HOVER = (
    "%{customdata[0]:,} people, %{customdata[1]:,} comments, target %{customdata[2]}<br>"
    "%{x:,.0f} for a power of %{y:.0%}<extra></extra>"
)


def power_by_cost(
    curves: Mapping[str, pd.DataFrame], plans: pd.DataFrame, power: float, budget: float | None
) -> go.Figure:
    """A line for each design, and a dot for its plan. Unpaid work is measured in hours."""
    x, title = ("cost", "Cost") if plans["cost"].all() else ("hours", "Hours of work")
    figure = theme.figure(
        height=340,
        xaxis={"title": f"{title} (log scale)", "type": "log", "dtick": "D2", "tickformat": "~s"},
        yaxis={"title": "Power", "tickformat": ".0%", "range": [0, 1.04]},
    )
    for design, curve in curves.items():
        for rows, mode in ((curve, "lines"), (plans[plans["design"] == design], "markers")):
            figure.add_scatter(
                x=rows[x],
                y=rows["expected_power"],
                customdata=rows[["people", "comments", "target"]],
                name=design.title(),
                legendgroup=design,
                showlegend=mode == "lines",
                mode=mode,
                line={"color": _COLOURS[design]},
                marker={"color": _COLOURS[design], "size": 12},
                hovertemplate=_HOVER,
            )
    figure.add_hline(power, line=theme.DASHED)
    if budget and x == "cost":
        figure.add_vline(budget, line=theme.DASHED)
    return figure
