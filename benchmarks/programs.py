"""The programs that benchmarks start and watch. `cctk serve` is `tests.harness.Server`."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.harness import CHROMIUM_FLAGS, find_chromium, free_port, is_listening, wait_until


@contextmanager
def browser_page(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        yield browser.new_page(**options)


@contextmanager
def plain_streamlit(script):
    """The address of Streamlit alone, serving this source."""
    port = free_port()
    flags = [f"--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"]
    flags += ["--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(script)
        command = [sys.executable, "-m", "streamlit", "run", "script.py", *flags]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: is_listening(port))
                yield f"http://127.0.0.1:{port}"
            finally:
                process.kill()


def cpu_used(processes):
    """The CPU seconds so far of these `psutil` processes."""
    return sum(sum(each.cpu_times()[:2]) for each in processes)
