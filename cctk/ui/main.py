"""The script that Streamlit runs for every page."""

import pyarrow
import streamlit as st

from cctk.errors import CctkError
from cctk.settings import PACKAGE
from cctk.ui import navigation, server, sidebar
from cctk.ui.session import viewer

st.set_page_config(page_icon=str(PACKAGE / "ui" / "icon.svg"), layout="wide")
st.html(PACKAGE / "ui" / "style.css")
looking = viewer()
# Streamlit serves only these pages: any other address leads to Home.
allowed = [name for name in navigation.BY_NAME if navigation.allows(looking, name)]
page = st.navigation([navigation.page(name) for name in allowed], position="hidden")
st.set_page_config(page_title=f"{page.title} · CCTK")
sidebar.draw(looking, navigation.BY_NAME[page.url_path or "home"])
try:
    page.run()
except CctkError as error:
    server.show_error(error)
finally:
    pyarrow.system_memory_pool().release_unused()  # The C library keeps what the page has freed.
