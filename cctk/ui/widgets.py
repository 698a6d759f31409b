"""Comments, tables, downloads and fields, drawn the same way on every page."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from cctk.errors import CctkError
from cctk.fields import Option
from cctk.formats.table_text import WRITERS
from cctk.ui.server import show_error
from cctk.ui.session import viewer
from cctk.ui.text import plain, show_text
from cctk.wording import markup

Savable: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]
"""A table, or a function that makes it when it is to be saved."""

COMMENT_COLUMNS = {"text", "comment", "parent", "title"}
REFRESH_SECONDS = 2
_ONE_DECIMAL = ("Toxic", "Non-toxic")


def show_comment(text: str, parent: str = "", title: str = "") -> None:
    """A comment under its title and parent. In a presentation it is blurred until clicked."""
    parts = {"cctk-title": title, "cctk-parent": parent, "cctk-comment": text}
    show_sensitive("".join(markup(part, name) for name, part in parts.items() if part))


def show_sensitive(escaped_html: str) -> None:
    """HTML that holds comments, already escaped."""
    blur = ' class="cctk-blurred" tabindex="0"' if viewer().presenting else ""
    st.html(f"<div{blur}>{escaped_html}</div>")


def show_table(
    table: pd.DataFrame,
    name: str,
    *,
    comments: Collection[str] = (),
    download: Savable | None = None,
    **options: Any,
) -> Any:
    """A sortable table without its index, and its downloads. `name` is unique on the page.

    In a presentation the columns that hold comments stay hidden until asked for: those named
    text, comment, parent or title, and any in `comments`. `download` is what to save, where
    that is more than is shown. `options` go to `st.dataframe`, whose result is returned.
    """
    hidden = [c for c in table.columns if c in comments or str(c).lower() in COMMENT_COLUMNS]
    shown = table
    if hidden and viewer().presenting and not st.toggle("Show the comments", key=f"show {name}"):
        shown = table.assign(**dict.fromkeys(hidden, "▒▒▒▒▒▒▒▒"))
    defaults: dict[str, Any] = {"hide_index": True, "placeholder": "–", "key": f"table {name}"}
    event = st.dataframe(shown, **(defaults | options))
    offer_table(table if download is None else download, name)
    return event


def show_numbers(table: pd.DataFrame, name: str, **options: Any) -> Any:
    """`show_table`, with three decimals in each column of fractions."""
    formats = {
        position: st.column_config.NumberColumn(format="%.1f" if title in _ONE_DECIMAL else "%.3f")
        for position, (title, kind) in enumerate(table.dtypes.items(), start=1)
        if pd.api.types.is_float_dtype(kind)
    }
    return show_table(table, name, column_config=formats | options.pop("columns", {}), **options)


def show_wrapped(table: pd.DataFrame, name: str, download: Savable | None = None) -> None:
    """Its cells wrap, and its first column stays in view. Columns may have two levels."""
    with pd.option_context("display.max_colwidth", None):
        cells = table.to_html(index=False, border=0, na_rep="–", float_format="{:z.3f}".format)
    st.html(f'<div class="cctk-wrapped" tabindex="0">{cells}</div>')
    offer_table(table if download is None else download, name)


def offer_table(table: Savable, name: str) -> None:
    """Buttons that save a table as CSV, Markdown or LaTeX. Each file is written when asked for."""

    def write(writer: Callable[[pd.DataFrame], str]) -> str:
        return writer(table if isinstance(table, pd.DataFrame) else table())

    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads {name}"):
        for title, (extension, writer) in WRITERS.items():
            file, key = f"{file_stem(name)}.{extension}", f"download {name} {extension}"
            offer_file(title, partial(write, writer), file, key=key, type="tertiary")


def offer_file(
    label: str, content: str | Callable[[], str | bytes], name: str, **options: Any
) -> None:
    """A button that saves a file. Content given as a function is made when it is asked for."""
    icon = ":material/download:"
    st.download_button(label, content, name, on_click="ignore", icon=icon, **options)


def show_method(text: str) -> None:
    with st.popover("Method", icon=":material/function:"):
        show_text(text)


def rerun_on_change(current: Callable[[], object], seen: object) -> None:
    """Rerun the page once `current()` is no longer `seen`, the value that it was drawn from."""

    @st.fragment(run_every=REFRESH_SECONDS)
    def watch() -> None:
        if current() != seen:
            st.rerun()

    watch()


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a user's mistake in place, skip the rest of the block, and go on with the page."""
    try:
        yield
    except CctkError as error:
        show_error(error)


def file_stem(name: str) -> str:
    """A name that is safe for a file and for the header that carries it."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80] or "cctk"


def widget_for(option: Option) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """A widget, its arguments and its keywords, without its key and its starting value."""
    keywords: dict[str, Any] = {"help": plain(option.help)}
    if option.choices:
        return st.selectbox, (option.title, option.choices), keywords
    if option.kind is bool:
        return st.checkbox, (option.title,), keywords
    if option.kind is str:
        return st.text_input, (option.title,), keywords
    for name, bound in (("min_value", option.low), ("max_value", option.high)):
        keywords[name] = None if bound is None else option.kind(bound)
    if 0 < (option.low or 0) < 0.01:  # The widget's two decimals would show it as 0.
        keywords |= {"step": 1e-5, "format": "%.1e"}
    return st.number_input, (option.title,), keywords
