"""What each release stored still opens, whole. `tests/releases/freeze.py` writes the fixtures."""

import json
import zipfile
from pathlib import Path

import pytest

from cctk.services.annotation import questionnaire_files
from cctk.services.study import questionnaire, studies
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import Workspace
from tests.browser.researcher import NAME, PASSWORD
from tests.releases import freeze

RELEASES = sorted(path.parent for path in Path(freeze.__file__).parent.glob("*/facts.json"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def later_studies(release):
    return [name for name in freeze.LATER if (release / f"{name}.json").exists()]


def assert_whole(workspace, release):
    study = studies.get(workspace, freeze.STUDY)
    found = freeze.facts(study)
    assert found == json.loads((release / "facts.json").read_text())
    assert "4 questions" in questionnaire.save(study, questionnaire_files.DEMOGRAPHIC)
    for name in later_studies(release):
        found = freeze.LATER[name](studies.get(workspace, name))
        assert found == json.loads((release / f"{name}.json").read_text())


def test_its_workspace_opens(release, home):
    with zipfile.ZipFile(release / "backup.zip") as backup:
        backup.extractall(home)
    workspace = Workspace.at(home)
    workspace.migrate()
    assert_whole(workspace, release)
    assert accounts.sign_in(workspace, NAME, PASSWORD, "127.0.0.1")


def test_its_backup_restores(release, workspace, cli):
    assert cli("restore", release / "backup.zip").status == 0
    assert_whole(workspace, release)


def test_its_archive_imports(release, workspace, cli):
    assert cli("import", release / "archive.zip", "--study", freeze.STUDY).status == 0
    for name in later_studies(release):
        assert cli("import", release / f"{name}.zip", "--study", name).status == 0
    assert_whole(workspace, release)
