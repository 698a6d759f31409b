"""Drawing findings on a page."""

from collections.abc import Sequence

import streamlit as st

from cctk.findings.document import Block, Caution, Figure, Table
from cctk.ui.text import plain, show_finding, show_text
from cctk.ui.widgets import show_chart, show_table

_MOST_ROWS_UNSCROLLED = 30


def show(*blocks: Block) -> None:
    for block in blocks:
        if isinstance(block, str):
            show_text(block)
        elif isinstance(block, Caution):
            st.warning(plain(block.text), icon=":material/warning:")
        else:
            _show_titled(block)


def show_summary(blocks: Sequence[Block], leading: int = 1) -> None:
    """Findings, with the first few in larger type."""
    for block in blocks[:leading]:
        show_finding(str(block))
    show(*blocks[leading:])


def show_side_by_side(*blocks: Block) -> None:
    for column, block in zip(st.columns(len(blocks), gap="large"), blocks, strict=True):
        with column:
            show(block)


def _show_titled(block: Table | Figure) -> None:
    st.subheader(plain(block.title), anchor=False)
    if isinstance(block, Figure):
        show_chart(block.figure, block.title)
    if block.note:
        st.caption(plain(block.note))
    if isinstance(block, Table):
        short = len(block.frame) <= _MOST_ROWS_UNSCROLLED
        show_table(block.frame, block.title, height="content" if short else 480, row_height=30)
