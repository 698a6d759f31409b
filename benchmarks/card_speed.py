"""From a key to the next comment in Chromium, beside a page of Streamlit buttons.

    python -m benchmarks.card_speed cat_small.csv

Both are timed in the page, from the key's event to the end of the frame that shows the change.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from cctk.services.annotation import invites
from cctk.services.study import studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import open_workspace
from tests.browser.card import begin
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium, free_port, wait_until

KEYS = 150

BUTTONS = """
import streamlit as st

def advance():
    st.session_state["at"] += 1

st.text(f"comment {st.session_state.setdefault('at', 0)}")
for code in range(4):
    st.button(str(code), shortcut=str(code), on_click=advance)
"""

STOPWATCH = """selector => {
    const text = () => document.querySelector(selector)?.textContent;
    window.times = [];
    addEventListener("keydown", (key) => {
        const before = text();
        const watcher = new MutationObserver(() => {
            if (!text() || text() === before) return;
            watcher.disconnect();
            const stop = () => times.push(performance.now() - key.timeStamp);
            requestAnimationFrame(() => setTimeout(stop));
        });
        watcher.observe(document.body, { childList: true, characterData: true, subtree: true });
    }, { capture: true });
}"""


def measure(page, selector):
    page.locator(selector).wait_for()
    page.wait_for_timeout(2000)
    page.evaluate(STOPWATCH, selector)
    for n, pause in enumerate(np.random.default_rng(0).uniform(100, 200, KEYS)):
        page.keyboard.press(str(n % 4))
        page.wait_for_function("n => times.length > n", arg=n, polling=50)
        page.wait_for_timeout(pause)
    return np.percentile(page.evaluate("times"), [50, 95])


@contextmanager
def button_page(folder):
    script, port = Path(folder, "buttons.py"), free_port()
    script.write_text(BUTTONS)
    flags = [f"--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"]
    flags += ["--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
    command = [sys.executable, "-m", "streamlit", "run", script, *flags]
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).is_success

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(answers)
            yield url
        finally:
            process.terminate()


def main():
    with ExitStack() as stack:
        folder = os.environ["CCTK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        import_files(open_workspace(), "study", [Path(sys.argv[1])], ImportOptions())
        link = invites.personal(studies.get(open_workspace(), "study"), 1, "context")[0]
        ours, theirs = stack.enter_context(Server()).url, stack.enter_context(button_page(folder))
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = browser.new_page(bypass_csp=True)  # The stopwatch is a script of our own.
        card = measure(begin(page, ours + link.path), "[data-testid=comment]")
        page.goto(theirs)
        buttons = measure(page, "[data-testid=stText]")
    for name, (median, p95) in {"card": card, "st.button": buttons}.items():
        print(f"{name:<10} median {median:6.1f} ms   p95 {p95:6.1f} ms")
    print(f"at p95 the card is {buttons[1] / card[1]:.0f} times faster ({KEYS} keys each)")


if __name__ == "__main__":
    main()
