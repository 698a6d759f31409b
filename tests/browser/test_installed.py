"""The product as pip installs it, away from the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cctk.settings import app_root
from tests.browser import card
from tests.harness import Server


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


@pytest.fixture(params=["wheel", "git"])
def requirement(request, tmp_path):
    if request.param == "git":
        if not (app_root() / ".git").exists():
            pytest.skip("the checkout is not a git repository")
        return f"git+{app_root().as_uri()}"
    pip("wheel", app_root(), "--wheel-dir", tmp_path)
    [wheel] = tmp_path.glob("cctk-*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if not name.startswith("cctk")]
    return wheel


@pytest.fixture
def installed(requirement, tmp_path, monkeypatch):
    """The `cctk` command of a new environment, which borrows this one's libraries."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    # A path in a .pth file is not searched for more of them, so the checkout stays out of reach.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip("--python", folder / "bin" / "python", "install", "--ignore-installed", requirement)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return folder / "bin" / "cctk"


def test_the_installed_command_serves_the_whole_app(installed, new_page):
    def run(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    where = run(installed.with_name("python"), "-c", "import cctk; print(cctk.__file__)")
    assert where.startswith(str(installed.parents[1]))
    with Server(command=[installed]) as server:
        page = new_page()
        page.goto(server.url)
        button = page.get_by_role("button", name="Open the sample study")
        expect(button).to_have_css("background-color", "rgb(91, 72, 194)")
        button.click()
        page.get_by_role("link", name="Did context matter?").click()
        expect(page.get_by_text("model-written").first).to_be_visible()
        [invite] = json.loads(run(installed, "invite", "sample", "--count", "1", "--json"))[
            "invites"
        ]
        run(installed, "setup", "sample", "--card-language", "el")
        expect(card.begin(new_page(), server.url + invite["path"])).to_have_title(
            "Αξιολόγηση σχολίων"
        )
    assert "Traceback" not in server.log
