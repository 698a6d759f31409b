"""One server serves all of the card's tests, each with a study of its own."""

from itertools import count

import pytest

from cctk.services.annotation import invites
from cctk.services.study import setup, studies
from cctk.services.transfer import imports
from cctk.services.workspace.workspace import open_workspace
from tests.browser.card import begin
from tests.factories import make_study
from tests.harness import Server

_numbers = count()


@pytest.fixture(scope="package")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="package")
def server(chromium, shared_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCTK_HOME", str(shared_home))
        patch.delenv("CCTK_DATABASE_URL", raising=False)
        with Server() as running:
            yield running
    assert "Traceback" not in running.log, running.log
    assert "/join/" not in running.log


@pytest.fixture
def new_study(home, shared_home, server, monkeypatch):
    monkeypatch.setenv("CCTK_HOME", str(shared_home))

    def make(size=60, texts=None, **changes):
        texts = texts or [f"comment {n}" for n in range(size)]
        study = make_study(open_workspace(), name=f"study {next(_numbers)}", texts=texts)
        return setup.change(study, **changes)

    return make


@pytest.fixture
def import_study(new_study, tmp_path):
    """Makes a study of a frame of comments, under a built-in scheme or the text of another."""

    def make(comments, scheme="detoxis", **changes):
        name, path = f"study {next(_numbers)}", tmp_path / "comments.csv"
        comments.to_csv(path, index=False)
        if "\n" in scheme:
            (tmp_path / "scheme.toml").write_text(scheme, encoding="utf-8")
            scheme = str(tmp_path / "scheme.toml")
        imports.import_files(open_workspace(), name, [path], imports.ImportOptions(scheme=scheme))
        return setup.change(studies.get(open_workspace(), name), **changes)

    return make


@pytest.fixture
def open_card(server, new_page):
    errors = []

    def open_one(study, arm="no_context", page=None, query="", **options):
        page = page or new_page(**options)
        page.on("pageerror", lambda error: errors.append(error))
        return begin(page, server.url + invites.personal(study, 1, arm)[0].path + query)

    yield open_one
    assert not errors
