"""Fixtures for tests in a real Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.factories import require_program
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium

PATIENCE_MS = 60_000
# With no GPU, painting Streamlit's spinners and skeletons takes half of Chromium's CPU time.
NO_ANIMATIONS = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`*, ::before, ::after {
        animation-duration: 1ms !important;
        animation-iteration-count: 1 !important;
    }`);
    document.adoptedStyleSheets = [sheet];
}"""


@pytest.fixture(scope="package")
def chromium():
    path = require_program("Chromium", find_chromium())
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(chromium):
    """Opens a page with cookies of its own, as another person would. Takes a context's options."""
    contexts = []

    def open_page(**options):
        usual = {"viewport": {"width": 1400, "height": 1000}, "reduced_motion": "reduce"}
        contexts.append(chromium.new_context(**usual | options))
        contexts[-1].add_init_script(NO_ANIMATIONS)
        contexts[-1].set_default_timeout(PATIENCE_MS)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def server(chromium, workspace):
    with Server() as running:
        yield running
    assert "Traceback" not in running.log, running.log
