"""Renews the manual's pictures, from the sample study and the CAT data's `cat_small.csv`.

python -m docs.screenshots cat_small.csv
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from cctk.services.annotation import preview
from cctk.services.study import studies
from cctk.services.workspace.workspace import open_workspace
from tests.browser.card import begin
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium, settle

WIDTH = 1280
# Each picture's address and height.
PAGES = {
    "home": ("/?study=sample", 870),
    "agreement": ("/agreement?study=sample", 920),
    "switches": ("/switches?study=cat-small", 880),
    "results": ("/results?study=sample", 960),
}


def run(*arguments):
    subprocess.run([sys.executable, "-m", "cctk", *arguments], check=True)


def save(page, name):
    page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


def take_pictures():
    card = preview.path(studies.get(open_workspace(), "sample"), "context")
    with Server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 900, "height": 480})
        save(begin(page, server.url + card), "card")
        for name, (address, height) in PAGES.items():
            page.set_viewport_size({"width": WIDTH, "height": height})
            page.goto(server.url + address)
            settle(page)
            page.wait_for_timeout(3000)  # Plotly draws after the page has settled.
            save(page, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CCTK_HOME"] = home
        run("sample")
        run("import", sys.argv[1], "--study", "cat-small")
        take_pictures()
