"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx

# The shell is the same browser without its window, and opens a page for a third of the CPU time.
CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--font-render-hinting=none",
]


def find_chromium():
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=60):
    """The first truthy result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not true after {seconds} s: {condition}")
        time.sleep(0.05)
    return result


class Server:
    """`cctk serve` on the workspace that the environment names. Use it in a `with` block."""

    def __init__(self, *options, port=None, prefix="", command=(sys.executable, "-m", "cctk")):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self._command = [*command, "serve", "--port", str(self.port), *options]
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.kill()

    def start(self):
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        self.process = subprocess.Popen(
            self._command, env=environment, stdout=self._log, stderr=subprocess.STDOUT
        )
        wait_until(self._answers, 120)
        return self

    def kill(self):
        """SIGKILL. `start` brings it back on the same port."""
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def _answers(self):
        assert self.process.poll() is None, f"the server stopped:\n{self.log}"
        with suppress(
            httpx.TransportError
        ):  # `serve` itself listens for a moment, to check the port.
            health = f"{self.url}/health"
            return is_listening(self.port) and httpx.get(health, trust_env=False).is_success
        return False


def settle(page, seconds=60):
    """Wait until a Streamlit page has drawn its title and finished running."""
    page.wait_for_function(
        """() => document.querySelector('h1')
            && document.querySelector('[data-test-script-state="notRunning"]')
            && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]')""",
        timeout=seconds * 1000,
    )


def go_to(page, title):
    """Open a page by its link in the sidebar and, if it is a tab there, by that tab."""
    from cctk.ui.navigation import SIDEBAR

    entries = [[each.title for each in entry] for group in SIDEBAR.values() for entry in group]
    first = next(titles[0] for titles in entries if title in titles)
    page.get_by_test_id("stSidebar").get_by_role("link", name=first).click()
    if title != first:
        page.get_by_role("heading", name=first, level=1).wait_for()
        page.locator(".st-key-page-tabs").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)


def seconds_until(page, event, act, condition):
    """From the `event` that `act()` causes, until the frame in which this JavaScript is true."""
    page.evaluate(
        f"""() => {{
            window.waited = null;
            addEventListener("{event}", (sent) => {{
                const look = () => {{
                    if (!({condition})) return requestAnimationFrame(look);
                    setTimeout(() => window.waited = performance.now() - sent.timeStamp);
                }};
                requestAnimationFrame(look);
            }}, {{ once: true, capture: true }});
        }}"""
    )
    act()
    return page.wait_for_function("window.waited", polling=100, timeout=120_000).json_value() / 1000


def seconds_to_open(page, title):
    """From a click on the sidebar's link until that page shows its finding and its first chart."""
    link = page.get_by_test_id("stSidebar").get_by_role("link", name=title)
    drawn = f"""document.querySelector("h1")?.textContent === "{title}"
        && [".cctk-finding", ".js-plotly-plot .trace"].every(
            (what) => document.querySelector(what + ":not([data-stale=true] *)"))"""
    return seconds_until(page, "click", link.click, drawn)
