"""Agreement coefficients as toxic comments get rarer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from cctk.charts import theme
from cctk.charts.intervals import described, whiskers
from cctk.schemes.scheme import ARM_NAMES, CONTEXT, NO_CONTEXT, Arm
from cctk.stats.coefficients import COEFFICIENT_NAMES
from cctk.stats.estimate import Estimate
from cctk.stats.prevalence import expected_coefficients

RAREST = 0.005

_SYMBOLS = {NO_CONTEXT: "circle", CONTEXT: "diamond"}


@dataclass(frozen=True)
class Mark:
    """One arm of a real study."""

    arm: Arm
    prevalence: float
    coefficients: Mapping[str, Estimate]


def curves(prevalence: float, accuracy: float, marks: Sequence[Mark]) -> go.Figure:
    """A mark has the colour of its coefficient's curve, inside a ring of its arm's."""
    commonest = max([0.5, *(mark.prevalence for mark in marks)])
    shares = np.geomspace(commonest, RAREST, 80)
    figure = theme.figure(height=480, font_size=16, legend_font_size=15, margin_t=70)
    lines = expected_coefficients(shares, accuracy)
    colours = dict(zip(lines, theme.SERIES, strict=False))
    for key, values in lines.items():
        figure.add_scatter(
            x=shares,
            y=values,
            name=COEFFICIENT_NAMES[key],
            mode="lines",
            # κ's curve all but covers α's.
            line={"color": colours[key], "width": 4, "dash": "dot" if "kappa" in key else "solid"},
            hovertemplate="%{y:.3f} at %{x:.1%}",
        )
    for mark in marks:
        figure.add_trace(_marked(mark, colours))
    figure.add_vline(prevalence, line={"color": theme.REFERENCE, "dash": "dash"})
    ticks = [tick for tick in (1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, RAREST) if tick <= commonest]
    return figure.update_layout(
        xaxis={
            "title": "Share of comments that are toxic",
            "type": "log",
            "range": np.log10([commonest * 1.1, RAREST / 1.1]),
            "tickvals": ticks,
            "tickformat": "~%",
        },
        yaxis={"autorangeoptions_include": [0, 1], "dtick": 0.2},
    )


def _marked(mark: Mark, colours: Mapping[str, str]) -> go.Scatter:
    keys = [key for key in colours if key != "fleiss_kappa"]
    estimates, ring = [mark.coefficients[key] for key in keys], theme.ARM_COLOURS[mark.arm]
    return go.Scatter(
        x=[max(mark.prevalence, RAREST)] * len(keys),
        y=[estimate.value for estimate in estimates],
        error_y=whiskers(estimates, ring),
        name=f"This study: {ARM_NAMES[mark.arm].lower()}",
        mode="markers",
        marker={
            "color": [colours[key] for key in keys],
            "size": 13,
            "symbol": _SYMBOLS[mark.arm],
            "line": {"color": ring, "width": 3},
        },
        hovertext=[f"{COEFFICIENT_NAMES[key]} {described(mark.coefficients[key])}" for key in keys],
        hoverinfo="text+name",
    )
