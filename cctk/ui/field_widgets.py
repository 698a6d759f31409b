"""The widget that asks for an option of a record."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cctk.fields import Option
from cctk.ui.text import plain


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
