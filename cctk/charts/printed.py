"""A Plotly figure drawn again for print: a vector PDF in grey, made by Matplotlib.

It knows points, lines, bands and bars, in panels side by side. Each colour of the figure becomes a
marker, a dash pattern and a fill of its own.
"""

import html
import io
import re
import textwrap
from typing import Any

import matplotlib.style
import numpy as np
import plotly.graph_objects as go
from matplotlib.figure import Figure

from cctk.formats.latex import spelled

_COLUMN_INCHES = 3.03
_LABEL_CHARACTERS = 24
_MARKERS = (("o", "black"), ("D", "white"), ("s", "0.6"), ("^", "white"), ("v", "black"))
_DASHES = ("-", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (9, 2)))  # Plain dashes are for chance.
_HATCHES = ("/////", "....", "xxxx", "\\\\\\", "----")
_STYLE = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.4,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "text.parse_math": False,
}


def pdf(source: go.Figure) -> bytes:
    """As wide as one column of a two-column page. The same figure gives the same bytes."""
    with matplotlib.style.context(["default", _STYLE]):
        layout, file = source.layout, io.BytesIO()
        panels = sorted({trace.xaxis or "x" for trace in source.data})
        named = [each for each in source.data if each.name and each.showlegend is not False]
        named = named if layout.showlegend is not False else []
        rows = _rows(source)
        is_dense = len(rows) > 10 and not named and not any("\n" in _plain(row) for row in rows)
        height = 0.6 + (0.13 if is_dense else 0.22) * len(rows) if rows else 2.1
        height += 0.14 * len(named)
        figure = Figure((_COLUMN_INCHES, height), layout="constrained")
        axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        looks: dict[str, int] = {}
        entries = []
        for name, panel in zip(panels, axes, strict=True):
            traces = [each for each in source.data if (each.xaxis or "x") == name]
            for order, trace in enumerate(traces):
                is_grouped = layout.scattermode == "group"
                offset = 0.25 * (order - (len(traces) - 1) / 2) if is_grouped else 0
                drawn = _draw(panel, trace, looks, offset, _categories(source))
                if any(trace is each for each in named):
                    entries.append((drawn, _plain(trace.name, 2 * _LABEL_CHARACTERS)))
            _decorate(panel, source, name)
        titles = [each for each in layout.annotations if each.xref == "paper"]
        for panel, title in zip(axes, titles, strict=False):
            panel.set_title(_plain(title.text))
        if entries:
            figure.legend(*zip(*entries, strict=True), loc="outside lower left", frameon=False)
        figure.savefig(file, format="pdf", metadata={"CreationDate": None, "Producer": None})
    return file.getvalue()


def values(source: go.Figure) -> list[float]:
    """Every coordinate that is drawn, to tell whether two figures show the same."""
    found = []
    for trace in source.data:
        bars = [of[end] for of in (trace.error_x, trace.error_y) for end in ("array", "arrayminus")]
        for part in (trace.x, trace.y, *bars):
            if part is not None and not _is_text(part):
                found += np.asarray(part, dtype=float).tolist()
    return found


def _draw(panel: Any, trace: Any, looks: dict[str, int], offset: float, names: list[str]) -> Any:
    x = np.asarray(trace.x, dtype=float)
    y = np.asarray([*map(names.index, trace.y)] if _is_text(trace.y) else trace.y, dtype=float)
    if trace.type == "scatter" and trace.fill:
        return panel.fill(x, y, color="black", alpha=0.08, linewidth=0)[0]
    colour = trace.marker.color if trace.type == "bar" else trace.line.color or trace.marker.color
    look = looks.setdefault(str(trace.name if colour is None else colour), len(looks)) % len(
        _DASHES
    )
    whiskers = {"xerr": _whiskers(trace.error_x), "yerr": _whiskers(trace.error_y)}
    whiskers |= {"ecolor": "black", "elinewidth": 0.7, "capsize": 1.5, "capthick": 0.7}
    if trace.type == "bar":
        width = trace.width or 0.8 * (np.diff(x).min() if len(x) > 1 else 1)
        is_faint = str(colour).startswith("rgba")  # Such as the noise floor, which notes call grey.
        fill, hatch = ("0.75", "") if is_faint else ("white", _HATCHES[look])
        panel.errorbar(x, y, fmt="none", **whiskers)
        return panel.bar(x, y, width, color=fill, hatch=hatch, edgecolor="black", linewidth=0.5)
    marker, face = _MARKERS[look]
    style: dict[str, Any] = {"color": "black", "linestyle": "none"}
    if "lines" in trace.mode:
        style |= {"linestyle": _DASHES[look], "linewidth": 1}
    if "markers" in trace.mode:
        style |= {"marker": marker, "markerfacecolor": face, "markersize": 3.5}
    return panel.errorbar(x, y + offset, markeredgewidth=0.7, **style, **whiskers)[0]


def _whiskers(bars: Any) -> Any:
    if bars.array is None:
        return None
    below = bars.array if bars.arrayminus is None else bars.arrayminus
    return np.asarray([below, bars.array], dtype=float).clip(min=0)


def _decorate(panel: Any, source: go.Figure, name: str) -> None:
    """Shapes, notes and axes. What is placed by the figure's height spans the panel's."""
    layout = source.layout

    def place(item: Any) -> Any:
        is_upright = item.yref == "paper" or "domain" in (item.yref or "")
        return panel.get_xaxis_transform() if is_upright else panel.transData

    for shape in (each for each in layout.shapes if (each.xref or "x") == name):
        if shape.type == "line":
            dash = "--" if shape.line.dash else "-"
            ends = [shape.x0, shape.x1], [shape.y0, shape.y1]
            panel.plot(*ends, dash, color="0.3", linewidth=0.6, transform=place(shape))
        else:
            panel.axvspan(shape.x0, shape.x1, color="0.85", linewidth=0, zorder=0)
    for note in (each for each in layout.annotations if (each.xref or "x") == name):
        above = {"xytext": (0, 2), "textcoords": "offset points", "ha": "center", "va": "bottom"}
        panel.annotate(_plain(note.text, 40), (note.x, note.y), xycoords=place(note), **above)
    across, upward = layout[name.replace("x", "xaxis")], layout.yaxis
    if across.zeroline:
        panel.axvline(0, color="0.3", linewidth=0.6, linestyle="--")
    if names := _categories(source):
        panel.set_yticks(range(len(names)), [*map(_plain, names)])
        panel.set_ylim(len(names) - 0.5, -0.5)
    for axis, given in ((panel.xaxis, across), (panel.yaxis, upward)):
        axis.set_label_text(_plain(given.title.text or "", 32))
        if given.ticktext:
            axis.set_ticks(given.tickvals, [*map(_plain, given.ticktext)])
            for label, text in zip(axis.get_ticklabels(), given.ticktext, strict=False):
                label.set_fontweight("bold" if text.startswith("<b>") else "normal")
        if given.range:
            panel.set(**{f"{axis.axis_name}lim": given.range})
    if _rows(source):
        panel.tick_params("y", length=0)
        panel.locator_params("x", nbins=5)


def _rows(source: go.Figure) -> list[str]:
    return list(source.layout.yaxis.ticktext or _categories(source))


def _categories(source: go.Figure) -> list[str]:
    return [*dict.fromkeys(name for each in source.data if _is_text(each.y) for name in each.y)]


def _is_text(cells: Any) -> bool:
    return any(isinstance(cell, str) for cell in cells)


def _plain(marked: str, width: int = _LABEL_CHARACTERS) -> str:
    """Plotly's text without its tags, spelled as the paper's text is, in a few short lines."""
    lines = [spelled(html.unescape(re.sub("</?b>", "", each))) for each in marked.split("<br>")]
    if max(map(len, lines)) > width:
        lines = textwrap.wrap(" ".join(lines), width, max_lines=2, placeholder="…")
    return "\n".join(lines).replace("⚑", "†")  # As a caption has it.
