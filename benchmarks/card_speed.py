"""From a key to the next comment in Chromium, beside a page of Streamlit buttons.

    python -m benchmarks.card_speed cat_small.csv [--keys 150]

Both are timed in the page, from the key's event to the end of the frame that shows the change.
"""

from pathlib import Path

import numpy as np

from benchmarks.programs import browser_page, plain_streamlit
from benchmarks.running import as_command
from benchmarks.workspaces import imported, new_workspace
from cctk.services.annotation import invites
from tests.browser.card import begin
from tests.harness import Server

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


def measure(page, selector, keys):
    page.locator(selector).wait_for()
    page.wait_for_timeout(2000)
    page.evaluate(STOPWATCH, selector)
    for n, pause in enumerate(np.random.default_rng(0).uniform(100, 200, keys)):
        page.keyboard.press(str(n % 4))
        page.wait_for_function("n => times.length > n", arg=n, polling=50)
        page.wait_for_timeout(pause)
    return np.percentile(page.evaluate("times"), [50, 95])


def main(data: Path, keys: int = 150):
    with (
        new_workspace() as workspace,
        Server() as server,
        plain_streamlit(BUTTONS) as theirs,
        browser_page(bypass_csp=True) as page,  # The stopwatch is a script of our own.
    ):
        [link] = invites.personal(imported(workspace, data), 1, "context")
        card = measure(begin(page, server.url + link.path), "[data-testid=comment]", keys)
        page.goto(theirs)
        buttons = measure(page, "[data-testid=stText]", keys)
    for name, (median, p95) in {"card": card, "st.button": buttons}.items():
        print(f"{name:<10} median {median:6.1f} ms   p95 {p95:6.1f} ms")
    print(f"at p95 the card is {buttons[1] / card[1]:.0f} times faster ({keys} keys each)")


if __name__ == "__main__":
    as_command(main)
