"""Damage, and kills at the worst moment, during backups, restores and deletions."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest
from sqlalchemy import func, select

from cctk.errors import CctkError, InputError, NotFoundError, StorageError
from cctk.services.annotation import invites
from cctk.services.study import dataset, studies
from cctk.services.transfer import restore
from cctk.services.workspace import leftovers
from cctk.services.workspace.workspace import DATABASE_FILE, Workspace
from cctk.store import deleting
from cctk.store.tables import metadata
from tests.crowd import Person, answer
from tests.factories import make_study

KILLED = """
import os, pkgutil, signal, sys
from unittest.mock import patch
from cctk.cli import main

name = sys.argv[1].removeprefix("after ")
real = pkgutil.resolve_name(name)

def die(*arguments, **options):
    if name != sys.argv[1]:
        real(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)

with patch(name, die):
    main(sys.argv[2:])
"""


def killed_at(function, *command):
    """Run a command in a process that is killed when it calls this function, or "after" it."""
    ended = subprocess.run([sys.executable, "-c", KILLED, function, *map(str, command)])
    assert ended.returncode == -signal.SIGKILL


def reopened():
    with closing((workspace := Workspace.from_settings()).db):
        workspace.migrate()
    return workspace


@contextmanager
def failing_to_load():
    full = patch("cctk.store.snapshots.load", side_effect=StorageError("The disk is full."))
    with full, pytest.raises(CctkError, match="disk is full"):
        yield


def with_model(workspace, name, weights):
    study = make_study(workspace, [[0, 2]] * 3, name=name)
    (study.folder("models", "abc") / "weights").write_text(weights)
    return study


def weights(workspace):
    return sorted(path.read_text() for path in workspace.home.glob("studies/*/models/*/weights"))


def zero_a_page(path, table):
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
        [(size,)] = db.execute("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


@pytest.fixture
def own(home, tmp_path):
    """A SQLite workspace with a study, closed, and last night's backup of it."""
    workspace = Workspace.at(home)
    workspace.migrate()
    with_model(workspace, "study", "old")
    workspace.back_up(tmp_path / "night.zip")
    workspace.db.close()
    yield workspace
    workspace.db.close()


@pytest.mark.parametrize("table", ["ratings", "ix_ratings_study_pk"])
def test_a_damaged_database_replaces_no_backup(own, tmp_path, table):
    good = (tmp_path / "night.zip").read_bytes()
    zero_a_page(own.home / DATABASE_FILE, table)
    with pytest.raises(StorageError, match="no backup was written"):
        own.back_up(tmp_path / "night.zip")
    assert (tmp_path / "night.zip").read_bytes() == good
    assert (restore.restore(own, tmp_path / "night.zip") / DATABASE_FILE).exists()
    assert len(dataset.load(studies.get(own, "study")).all_ratings) == 6


def test_a_backup_of_a_damaged_database_is_blamed_and_changes_nothing(own, tmp_path):
    zero_a_page(shutil.copy(own.home / DATABASE_FILE, tmp_path / "bad.db"), "ratings")
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        bad.writestr("backup.json", '{"version": 1}')
        bad.write(tmp_path / "bad.db", DATABASE_FILE)
    with pytest.raises(InputError, match=r"bad\.zip is damaged"):
        restore.restore(own, tmp_path / "bad.zip")
    assert (len(studies.all_studies(own)), weights(own)) == (1, ["old"])


@pytest.mark.parametrize("models", [True, False])
def test_an_emptied_database_is_noticed_until_it_is_restored(own, tmp_path, models):
    if not models:
        next(own.home.glob("studies/*/models/*/weights")).unlink()
    os.truncate(own.home / DATABASE_FILE, 0)
    for _ in range(2):
        with pytest.raises(StorageError, match="is empty, but the workspace"):
            reopened()
    restore.restore(own, tmp_path / "night.zip")
    assert (len(studies.all_studies(reopened())), weights(own)) == (1, ["old"])


@pytest.mark.parametrize(
    ("function", "names", "models"),
    [
        (
            "cctk.services.workspace.workspace.Workspace.take_over",
            ["study", "later"],
            ["new", "old"],
        ),
        ("cctk.store.snapshots.load", ["study"], ["old"]),
        ("after cctk.store.snapshots.load", ["study"], ["old"]),
    ],
    ids=["before", "before the rows", "before the models"],
)
def test_a_killed_restore_is_all_or_nothing(workspace, tmp_path, function, names, models):
    with_model(workspace, "study", "old")
    workspace.back_up(tmp_path / "night.zip")
    with_model(workspace, "later", "new")
    killed_at(function, "restore", tmp_path / "night.zip")
    assert [study.name for study in studies.all_studies(reopened())] == names
    assert weights(workspace) == models
    assert not [*workspace.home.glob("scratch/*"), *workspace.home.glob("restoring")]


def test_a_killed_restore_outlasts_a_failure_to_finish_it(workspace, tmp_path):
    with_model(workspace, "study", "old")
    workspace.back_up(tmp_path / "night.zip")
    with_model(workspace, "later", "new")
    killed_at("after cctk.store.snapshots.load", "restore", tmp_path / "night.zip")
    with failing_to_load():
        reopened()
    assert (len(studies.all_studies(reopened())), weights(workspace)) == (1, ["old"])


def test_a_restore_that_fails_is_not_finished_later(workspace, tmp_path):
    workspace.back_up(tmp_path / "night.zip")
    with_model(workspace, "later", "new")
    with failing_to_load():
        restore.restore(workspace, tmp_path / "night.zip")
    assert (len(studies.all_studies(reopened())), weights(workspace)) == (1, ["new"])


def test_a_command_that_starts_during_a_deletion_saves_no_models(workspace):
    study = with_model(workspace, "study", "old")
    with workspace.deleting(study.folder()):
        leftovers.clear(workspace.home, workspace.db)
        with workspace.db.write() as tx:
            deleting.begin(tx, study.pk)
    assert weights(workspace) == []


@pytest.mark.parametrize("function", ["shutil.rmtree", "cctk.store.deleting.remove_some"])
def test_a_killed_deletion_leaves_no_models_and_frees_the_name(workspace, function):
    study = with_model(workspace, "study", "old")
    killed_at(function, "delete", "study", "--yes")
    with pytest.raises(NotFoundError, match="has been deleted"):
        studies.get_by_pk(workspace, study.pk)
    assert (studies.all_studies(reopened()), weights(workspace)) == ([], [])
    studies.delete(make_study(workspace, [[0]], name="study"))
    with workspace.db.read() as tx:
        rows = [select(func.count()).select_from(t) for t in metadata.sorted_tables]
        assert sum(map(tx.scalar, rows)) == 0


def test_others_rate_while_a_study_is_deleted(workspace, monkeypatch):
    large = make_study(workspace, [[0, 2]] * 6, name="large")
    gone = Person(workspace, invites.open_link(large).path).join()
    person = Person(
        workspace, invites.open_link(make_study(workspace, texts=["a"] * 9)).path
    ).join()
    saved = []
    monkeypatch.setattr(studies, "DELETED_AT_ONCE", 5)
    monkeypatch.setattr(studies.time, "sleep", lambda _: saved.append(_rate_one(person, gone)))
    studies.delete(large)
    assert saved == [["saved"]] * 4
    with workspace.db.read() as tx:
        assert deleting.begun(tx) == []


def _rate_one(person, gone):
    with pytest.raises(CctkError):
        gone.rate_hand()
    return person.send(answer(person.hand[0], 0))


def test_what_the_finder_leaves_in_a_workspace_is_no_sign(workspace):
    for name in ("deleting", "scratch"):
        (workspace.folder(name) / ".DS_Store").write_bytes(b"\0\0\0\1Bud1\xff")
    workspace.migrate()
    assert (workspace.home / "deleting" / ".DS_Store").exists()
