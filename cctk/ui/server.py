"""What `app.py` hands to Streamlit."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from cctk.errors import describe, for_page
from cctk.services.transfer.restore import serving
from cctk.services.workspace.workspace import open_workspace
from cctk.ui.text import plain
from cctk.worker.supervisor import workers

# A `pages/` folder beside this script would let Streamlit run a page without it.
SCRIPT = Path(__file__).with_name("main.py")


def prefix() -> str:
    """The path that the app is served under: empty, or like `/cctk`."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.001)  # A rating waits for Python's lock while a page is drawn.
    with serving(open_workspace()), workers():
        gc.freeze()  # Or each full collection would stop the server to go through its libraries.
        yield


def show_error(error: Exception) -> bool:
    """Show a message in place of a traceback."""
    st.error(plain(for_page(describe(error))), icon=":material/error:")
    return True
