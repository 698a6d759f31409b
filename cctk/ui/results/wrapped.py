"""A table whose cells wrap, so that long names and their figures are in view together."""

from pathlib import Path

import pandas as pd
import streamlit as st

from cctk.ui.widgets import Savable, offer_table


def show_wrapped(table: pd.DataFrame, name: str, download: Savable | None = None) -> None:
    """Its first column stays in place while the rest scroll. Columns may have two levels."""
    st.html(Path(__file__).with_name("wrapped.css"))
    with pd.option_context("display.max_colwidth", None):
        cells = table.to_html(index=False, border=0, na_rep="–", float_format="{:z.3f}".format)
    st.html(f'<div class="cctk-wrapped" tabindex="0">{cells}</div>')
    offer_table(table if download is None else download, name)
