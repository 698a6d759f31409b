"""How long people wait for pages and commands, beside an earlier commit in the same run.

    python -m benchmarks.responsiveness cat_small.csv [--row NAME] [--keep FOLDER]

Each side imports the file and trains its models with its own code. The two then take turns.
`--baseline .` compares the checkout with itself, which shows the machine's noise.
"""

import compileall
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated
from unittest import mock

from playwright.sync_api import Playwright, sync_playwright
from typer import Option

from benchmarks import stage_rows
from benchmarks.running import as_command, seconds_of
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium, seconds_to_open, settle

CHECKOUT = Path(__file__).resolve().parent.parent
BASELINE = "d9f275b"
STUDY = "cat"
MODELS = ["embed", "ca-embed"]
LOOK_MS = 2000
"""How long a person looks at Home before they click."""


@dataclass(frozen=True)
class Side:
    """One version of the code, and its workspace."""

    code: Path
    home: Path
    playwright: Playwright

    @contextmanager
    def in_use(self):
        """Processes that start in this block are this side's."""
        settings = {"PYTHONPATH": str(self.code), "CCTK_HOME": str(self.home)}
        with chdir(self.code), mock.patch.dict(os.environ, settings):
            yield

    def cctk(self, *arguments):
        with self.in_use():
            done = subprocess.run([sys.executable, "-m", "cctk", *arguments], capture_output=True)
        if done.returncode:
            raise SystemExit(f"cctk {arguments[0]} failed in {self.code}:\n{done.stderr.decode()}")

    def prepare(self, data, models):
        """A kept workspace is used again, if it was made to the end from the same inputs."""
        compileall.compile_dir(self.code / "cctk", quiet=1)
        receipt, inputs = self.home / "prepared-from.txt", f"{data} {models}"
        if not receipt.exists():
            self.cctk("import", data, "--study", STUDY)
            self.cctk("train", STUDY, *(f"--model={model}" for model in models))
            receipt.write_text(inputs, "utf-8")
        if receipt.read_text("utf-8") != inputs:
            raise SystemExit(f"{self.home} has other data or models. Name another folder.")

    @contextmanager
    def serving(self):
        with ExitStack() as stack:
            with self.in_use():
                server = stack.enter_context(Server())
            yield server

    @contextmanager
    def at_home(self):
        """A new server, and a new browser with its Home page open."""
        launch = partial(self.playwright.chromium.launch, args=CHROMIUM_FLAGS)
        with self.serving() as server, launch(executable_path=find_chromium()) as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.goto(server.url)
            settle(page)
            yield page


@contextmanager
def command(arguments, side):
    side.cctk(*arguments)  # So that no round reads its libraries from the disk.
    yield partial(seconds_of, side.cctk, *arguments)


@contextmanager
def server_start(side):
    def start_one():
        start = time.perf_counter()
        with side.serving():
            return time.perf_counter() - start

    yield start_one


@contextmanager
def first_opening(title, side):
    def open_on_a_new_server():
        with side.at_home() as page:
            page.wait_for_timeout(LOOK_MS)
            return seconds_to_open(page, title)

    yield open_on_a_new_server


@contextmanager
def later_opening(title, side):
    def open_and_return():
        page.wait_for_timeout(LOOK_MS)
        seconds = seconds_to_open(page, title)
        settle(page)
        page.get_by_test_id("stSidebar").get_by_role("link", name="Home").click()
        page.get_by_role("heading", name=title, level=1).wait_for(state="detached")
        settle(page)
        return seconds

    with side.at_home() as page:
        open_and_return()
        yield open_and_return


@dataclass(frozen=True)
class Row:
    title: str
    stopwatch: Callable[[Side], AbstractContextManager[Callable[[], float]]]
    """Gets a side ready, and gives a function that measures it once, in seconds."""
    target: float | None = None
    """The time to aim for, over the time that `BASELINE` took on the same machine."""


PAGES = ("Agreement", "Switches", "Results")
ROWS = {
    "first-score": Row("The Demo's first score", stage_rows.first_score, 0.5 / 10.8),
    "later-score": Row("A later score, with its words", stage_rows.later_score, 0.3 / 1.2),
    "paradox": Row("A click in the Paradox lab", stage_rows.paradox_click, 0.1 / 0.33),
    **{
        title.lower(): Row(f"Opening {title}", partial(later_opening, title), 0.5 / 1.2)
        for title in PAGES
    },
    **{
        f"first-{title.lower()}": Row(
            f"Opening {title}, the first time", partial(first_opening, title), 2 / 5
        )
        for title in PAGES
    },
    "cctk-studies": Row("cctk studies", partial(command, ["studies"]), 0.7 / 2.1),
    "cctk-agreement": Row("cctk agreement", partial(command, ["agreement", STUDY]), 1.5 / 2.6),
    "cctk-help": Row("cctk --help", partial(command, ["--help"])),
    "cctk-serve": Row("cctk serve, until it answers", server_start),
}


def report(row, sides, rounds):
    """Measure and print a row. False if it misses its target."""
    with ExitStack() as stack:
        stopwatches = {side: stack.enter_context(row.stopwatch(side)) for side in set(sides)}
        times = [[stopwatches[side]() for side in sides] for _ in range(rounds)]
    before, now = map(statistics.median, zip(*times, strict=True))
    target = f"{row.target:8.2f}" if row.target else ""
    print(f"{row.title:40}{before:8.2f} s{now:8.2f} s{now / before:8.2f}{target}", flush=True)
    return row.target is None or now / before <= row.target


def code_of(baseline, folder):
    """The baseline's own folder, or its commit unpacked under `folder`."""
    if Path(baseline).is_dir():
        return Path(baseline).resolve()
    git = subprocess.run(
        ["git", "archive", "--format=zip", baseline], cwd=CHECKOUT, stdout=subprocess.PIPE
    )
    if git.returncode:
        raise SystemExit(f"{baseline} is neither a folder nor a commit of this checkout.")
    archive = zipfile.ZipFile(io.BytesIO(git.stdout))
    code = folder / archive.comment.decode()[:12]  # Git notes the commit there.
    archive.extractall(code)
    return code


def main(
    data: Path,
    baseline: Annotated[str, Option(help="A commit, or a folder of code.")] = BASELINE,
    row: Annotated[list[str] | None, Option(help=f"{', '.join(ROWS)}. Repeats.")] = None,
    rounds: Annotated[int, Option(min=1)] = 5,
    model: Annotated[list[str] | None, Option(help=f"{' and '.join(MODELS)}. Repeats.")] = None,
    keep: Annotated[Path | None, Option(help="A folder that keeps the workspaces.")] = None,
):
    if unknown := set(row or ()) - set(ROWS):
        raise SystemExit(f"There is no row {', '.join(unknown)}. Choose among {', '.join(ROWS)}.")
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = (keep or Path(temporary)).resolve()
        earlier = code_of(baseline, folder)
        names = {earlier: earlier.name, CHECKOUT: "checkout"}
        sides = [
            Side(code, folder / f"{names[code]}-workspace", playwright)
            for code in (earlier, CHECKOUT)
        ]
        for side in sides:
            side.prepare(data.resolve(), model or MODELS)
        print(f"{f'Median of {rounds}':40}{'Baseline':>10}{'Now':>10}{'Ratio':>8}{'Target':>8}")
        met = [report(ROWS[name], sides, rounds) for name in row or ROWS]
    return all(met)


if __name__ == "__main__":
    as_command(main)
