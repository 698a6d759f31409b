import threading
import zipfile

import pytest
from sqlalchemy import select

from cctk.services.annotation import invites
from cctk.services.study import dataset, studies
from cctk.services.transfer import restore
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import DATABASE_FILE, Workspace
from cctk.store.tables import metadata
from tests.crowd import Person, answer, stored
from tests.factories import make_study


def contents(workspace):
    with workspace.db.read() as tx:
        tables = metadata.sorted_tables
        return {t.name: tx.execute(select(t).order_by(*t.primary_key)).all() for t in tables}


@pytest.fixture
def saved(workspace, cli, tmp_path):
    study = make_study(workspace, [[0, 2], [3]], [[1], [0, 0]], texts=["héllo\u2028😀", "=1+1"])
    (study.folder("models", "abc") / "model.json").write_text("weights")
    accounts.add(workspace, "researcher", "tea kettle orbit")
    assert cli("backup", tmp_path / "backup.zip").status == 0
    return tmp_path / "backup.zip"


def test_a_backup_restores_in_another_workspace(workspace, saved, tmp_path):
    other = Workspace.at(tmp_path / "other")
    assert restore.restore(other, saved) is None
    assert contents(other) == contents(workspace)
    assert (
        studies.get(other, "study").folder("models", "abc") / "model.json"
    ).read_text() == "weights"


def test_restoring_keeps_what_it_replaces(workspace, saved, cli, tmp_path):
    before = contents(workspace)
    studies.delete(studies.get(workspace, "study"))
    make_study(workspace, [[2]], name="later")
    assert "before-restore" in cli("restore", saved).err
    assert contents(workspace) == before
    make_study(workspace, [[2]], name="new keys do not collide")
    other = Workspace.at(tmp_path / "other")
    restore.restore(other, next((workspace.home / "backups").iterdir()))
    assert [study.name for study in studies.all_studies(other)] == ["later"]


def test_a_damaged_database_is_set_aside(saved, tmp_path):
    other = Workspace.at(tmp_path / "other")
    (other.home / DATABASE_FILE).write_bytes(b"not a database" * 100)
    kept = restore.restore(other, saved)
    assert (kept / DATABASE_FILE).read_bytes().startswith(b"not a database")
    assert len(dataset.load(studies.get(other, "study")).all_ratings) == 6


def test_a_backup_is_consistent_while_others_write(workspace, tmp_path):
    stop, started = threading.Event(), threading.Event()

    def write():
        while not stop.is_set():
            make_study(workspace, [[0, 2]] * 5, name=str(len(studies.all_studies(workspace))))
            started.set()

    writer = threading.Thread(target=write)
    writer.start()
    started.wait()
    try:
        workspace.back_up(tmp_path / "live.zip")
    finally:
        stop.set()
        writer.join()
    other = Workspace.at(tmp_path / "other")
    restore.restore(other, tmp_path / "live.zip")
    loaded = map(dataset.load, studies.all_studies(other))
    sizes = {(len(data.comments), len(data.all_ratings)) for data in loaded}
    assert sizes - {(0, 0)} == {(5, 10)}


def test_restoring_under_a_running_server_is_refused(workspace, saved, cli):
    with restore.serving(workspace):
        assert "Stop it" in cli("restore", saved).err
    assert cli("restore", saved).status == 0


@pytest.mark.parametrize("fault", ["cut short", "another zip", "newer", "missing"])
def test_a_wrong_file_changes_nothing(workspace, saved, cli, fault):
    before, whole = contents(workspace), saved.read_bytes()
    saved.unlink()
    if fault == "cut short":
        saved.write_bytes(whole[: len(whole) // 2])
    elif fault != "missing":
        with zipfile.ZipFile(saved, "w") as archive:
            archive.writestr("backup.json" if fault == "newer" else "notes.txt", '{"version": 99}')
    outcome = cli("restore", saved)
    assert outcome.status == 1
    assert {"newer": "newer release", "missing": "No such file"}.get(
        fault, "damaged"
    ) in outcome.err
    assert contents(workspace) == before


def test_after_a_restore_an_open_card_rates_no_other_comment(workspace, tmp_path):
    study = make_study(workspace, texts=[f"comment {n}" for n in range(80)])
    person = Person(workspace, invites.personal(study)[0].path).join()
    workspace.back_up(tmp_path / "backup.zip")
    person.rate_hand()
    on_screen = person.hand[0]
    restore.restore(workspace, tmp_path / "backup.zip")
    person.send()
    person.rate_hand()
    before = stored(study)
    assert person.send(answer(on_screen, 3)) == ["refused"]
    assert stored(study) == before


def test_a_restore_revives_no_session(workspace, saved):
    token = accounts.sign_in(workspace, "researcher", "tea kettle orbit", "127.0.0.1")
    workspace.back_up(saved)
    accounts.revoke_all(workspace, "researcher")
    restore.restore(workspace, saved)
    assert accounts.session_of(workspace, token) is None


@pytest.mark.parametrize("name", [DATABASE_FILE, "studies/backup.zip"])
def test_a_backup_does_not_land_on_what_it_saves(workspace, saved, cli, name):
    assert "somewhere else" in cli("backup", workspace.home / name).err
    assert not zipfile.is_zipfile(workspace.home / name)
