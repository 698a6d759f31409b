"""Plotly figures on a page. `st.plotly_chart` would draw each twice, and all before any shows."""

import json
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import NDArray

from cctk.services.workspace.versions import fingerprint
from cctk.ui.server import prefix
from cctk.ui.widgets import file_stem

_CHUNKS = Path(st.__file__).parent / "static" / "static" / "js"
[_PLOTLY], [_TABLES] = (_CHUNKS.glob(f"{name}.*.js") for name in ("PlotlyChart", "DataFrame"))
_TITLED_MARGIN = 72
_GRID_MARGIN = 130
_LONGEST_NUMBER = 7
"""In characters. A longer cell has words, on lines of their own."""

_CHART = st.components.v2.component(
    "chart",
    html='<div class="cctk-chart" role="figure"><div></div></div>',
    js=Path(__file__).with_name("chart.js").read_text("utf-8"),
    isolate_styles=False,
)


def show_chart(figure: go.Figure, name: str) -> None:
    """An interactive figure, whose camera button saves it as SVG. `name` is unique on the page."""
    layout = figure.layout
    for side, axis in (("l", layout.yaxis), ("b", layout.xaxis)):
        if axis.title.text:  # Plotly draws a figure again when it has to widen a margin.
            layout.margin[side] = max(layout.margin[side] or 0, _TITLED_MARGIN)
    layout.dragmode = False  # Until Zoom is pressed, a finger on a figure scrolls the page.
    layout.legend.font.family = "Arial, sans-serif"  # A saved SVG lacks ours, and would be clipped.
    figure.update_traces(textfont_color=None, selector="heatmap")  # The page's theme sets it.
    sent = {
        "figure": figure.to_json(validate=False),
        "name": name,
        "file": file_stem(name),
        "least": _least_width(figure),
        "plotly": _address(_PLOTLY),
    }
    # A component's key may not hold every text.
    _CHART(key=f"chart {fingerprint(name)}", data=sent, height=layout.height)


def preload_charts() -> None:
    """Have the browser load the code for charts and tables while a page without is read."""
    imports = "".join(f"import({json.dumps(_address(file))});" for file in (_PLOTLY, _TABLES))
    st.sidebar.html(f"<script>{imports}</script>", unsafe_allow_javascript=True)


def _least_width(figure: go.Figure) -> int:
    """A grid of numbers scrolls sideways, rather than shrink them until nobody can read them."""
    grids = [np.asarray(grid.text, str) for grid in figure.select_traces("heatmap")]
    filled = [grid for grid in grids if grid.ndim == 2 and (grid != "").any()]
    return sum(_GRID_MARGIN + grid.shape[1] * _column_width(grid) for grid in filled)


def _column_width(cells: NDArray[np.str_]) -> int:
    return 16 + 8 * min(int(np.char.str_len(cells).max()), _LONGEST_NUMBER)


def _address(chunk: Path) -> str:
    return f"{prefix()}/static/js/{chunk.name}"
