"""What a finding is made of: blocks, which a page, a command and the report can each draw.

The renderers are `ui/analysis/blocks.py`, `cli/output.py`, and the report and paper of `exports/`.
Wherever blocks are asked for, a generator will do, and it runs only when its blocks are drawn:
a page shows its first sentence before a slow table is made, and never makes a closed tab.
No text here is markup.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

import pandas as pd
import plotly.graph_objects as go

Medium = Literal["page", "terminal", "report", "paper"]


@dataclass(frozen=True)
class Lead:
    """The sentence that answers the question. A page sets it in larger type."""

    text: str


@dataclass(frozen=True)
class Note:
    """Small print."""

    text: str


@dataclass(frozen=True)
class Caution:
    """Something that limits what may be concluded."""

    text: str


@dataclass(frozen=True)
class Link:
    """A way to another page. Only pages draw it."""

    page: str
    label: str


@dataclass(frozen=True)
class Table:
    """Drawn without its index, and left out if it has no rows. Its title is unique on a page."""

    title: str
    frame: pd.DataFrame
    """Its columns may have two levels, such as subset and metric."""
    note: str = ""
    _: KW_ONLY
    key: str = ""
    """What a document that leaves it out knows it by, whatever its title."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What readers see, where the columns are identifiers that JSON uses too."""
    wide: bool = False
    """On a page its cells wrap, and its first column stays in view while the rest scroll."""
    download: Callable[[], pd.DataFrame] | None = None
    """What a page offers to save, where that is more than is shown."""

    @property
    def headed(self) -> pd.DataFrame:
        return self.frame.rename(columns=self.headings)

    @property
    def flat(self) -> pd.DataFrame:
        """With its headings in one level, for a file or a terminal."""
        headed = self.headed
        if headed.columns.nlevels == 1:
            return headed
        return headed.set_axis([": ".join(filter(None, parts)) for parts in headed], axis=1)


@dataclass(frozen=True)
class Figure:
    title: str
    draw: Callable[[], go.Figure]
    """A terminal never calls it."""
    note: str = ""
    download: Callable[[], pd.DataFrame] | None = None
    """The numbers behind it, which a page offers to save."""
    key: str = ""
    """As a table's."""


@dataclass(frozen=True)
class Row:
    """Side by side on a page."""

    blocks: Blocks


@dataclass(frozen=True)
class Folded:
    """One click away on a page. Elsewhere its blocks are simply drawn."""

    title: str
    blocks: Blocks


@dataclass(frozen=True)
class Tabs:
    """A page draws the open one, and keeps the choice under `key`. Elsewhere all are drawn."""

    key: str
    by_title: Mapping[str, Blocks]


@dataclass(frozen=True)
class Slot:
    """A place that a page may fill with controls of its own. Otherwise the blocks are drawn."""

    name: str
    blocks: Blocks = ()


@dataclass(frozen=True)
class Only:
    media: tuple[Medium, ...]
    blocks: Blocks


Content = str | Lead | Note | Caution | Table | Figure
"""A string is a paragraph."""
Block = Content | Link | Row | Folded | Tabs | Slot | Only
Blocks = Iterable[Block]


@dataclass(frozen=True)
class Section:
    """A titled part of a whole document, such as the report or a model card."""

    title: str
    blocks: Blocks


def in_order(blocks: Blocks, medium: Medium) -> Iterator[Content]:
    """The content without its layout, for a medium that is read from top to bottom."""
    for block in blocks:
        match block:
            case Tabs():
                for tab in block.by_title.values():
                    yield from in_order(tab, medium)
            case Only() if medium not in block.media:
                pass
            case Row() | Folded() | Slot() | Only():
                yield from in_order(block.blocks, medium)
            case Table() if block.frame.empty:
                pass
            case Link():
                pass
            case _:
                yield block
