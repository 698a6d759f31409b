"""Findings as paragraphs, tables and figures, which pages, commands and the report each draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    """Shown without its index."""
    note: str = ""


@dataclass(frozen=True)
class Figure:
    title: str
    figure: go.Figure
    note: str = ""


@dataclass(frozen=True)
class Caution:
    """Something that limits what may be concluded."""

    text: str


Block = str | Caution | Table | Figure
"""A string is a paragraph. No text here is markup."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
