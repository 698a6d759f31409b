"""Drawing findings on a page."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

import streamlit as st

from cctk.findings import document
from cctk.findings.document import Block, Blocks
from cctk.ui import choices
from cctk.ui.charts import show_chart
from cctk.ui.session import link_to
from cctk.ui.text import plain, show_finding, show_text
from cctk.ui.widgets import offer_table, show_numbers, show_wrapped

Slots = Mapping[str, Callable[[], object]]

_MOST_ROWS_UNSCROLLED = 30


def show_blocks(blocks: Blocks, slots: Slots = MappingProxyType({})) -> None:
    """`slots` has a function, by name, for each `Slot` that the page draws itself."""
    for block in blocks:
        match block:
            case str():
                show_text(block)
            case document.Lead():
                show_finding(block.text)
            case document.Note():
                st.caption(plain(block.text))
            case document.Caution():
                st.warning(plain(block.text), icon=":material/warning:")
            case document.Link():
                link_to(block.page, block.label)
            case document.Table():
                _show_table(block)
            case document.Figure():
                _show_figure(block)
            case document.Row():
                _show_row(list(block.blocks), slots)
            case document.Folded():
                _show_folded(block, slots)
            case document.Tabs():
                _show_tabs(block, slots)
            case document.Slot() if block.name in slots:
                slots[block.name]()
            case document.Only() if "page" not in block.media:
                pass
            case document.Slot() | document.Only():
                show_blocks(block.blocks, slots)


def _show_table(table: document.Table) -> None:
    if table.frame.empty:
        return
    st.subheader(plain(table.title), anchor=False)
    if table.note:
        st.caption(plain(table.note))
    if table.wide:
        show_wrapped(table.headed, table.title, table.download or table.flat)
    else:
        height = "content" if len(table.frame) <= _MOST_ROWS_UNSCROLLED else 480
        show_numbers(table.flat, table.title, download=table.download, height=height, row_height=30)


def _show_figure(figure: document.Figure) -> None:
    st.subheader(plain(figure.title), anchor=False)
    show_chart(figure.draw(), figure.title)
    if figure.note:
        st.caption(plain(figure.note))
    if figure.download:
        offer_table(figure.download, figure.title)


def _show_row(blocks: list[Block], slots: Slots) -> None:
    for column, block in zip(st.columns(len(blocks), gap="large"), blocks, strict=True):
        with column:
            show_blocks([block], slots)


def _show_folded(folded: document.Folded, slots: Slots) -> None:
    fold = st.expander(plain(folded.title), key=f"fold {folded.title}", on_change="rerun")
    if fold.open:
        with fold:
            show_blocks(folded.blocks, slots)


def _show_tabs(tabs: document.Tabs, slots: Slots) -> None:
    if len(tabs.by_title) == 1:
        [blocks] = tabs.by_title.values()
        show_blocks(blocks, slots)
        return
    places = choices.tabs(list(tabs.by_title), key=tabs.key)
    for place, blocks in zip(places, tabs.by_title.values(), strict=True):
        if place.open:
            with place:
                show_blocks(blocks, slots)
