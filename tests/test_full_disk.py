"""Writes that the operating system refuses, as it does when a disk fills."""

import sys
from contextlib import contextmanager

import pytest

from cctk.models.config import RunConfig
from cctk.services.annotation import invites
from cctk.services.study.access import ANNOTATOR_COOKIE
from cctk.services.workspace.workspace import DATABASE_FILE
from tests.crowd import Person, answer, stored, text_of
from tests.factories import make_study
from tests.toy_comments import toy_study, trained

resource = pytest.importorskip("resource")

EARLIER = b"an earlier file"


@pytest.fixture
def files_limited_to(monkeypatch):
    """Within the block, a write past this many bytes of any file fails part of the way."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a cut-off one.

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "out").mkdir()
    return made


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_rating_is_acknowledged_only_if_stored_and_is_taken_once_there_is_room(
    workspace, new_client, files_limited_to
):
    study = make_study(workspace, texts=[f"comment {n}" for n in range(20)])
    person, client = Person(workspace, invites.personal(study)[0].path).join(), new_client()
    client.cookies[ANNOTATOR_COOKIE] = person.browser

    def rate(item):
        batch = {"annotator": person.name, "answers": [answer(item, 2)]}
        return client.post("/annotate/exchange", json=batch)

    log = workspace.home / f"{DATABASE_FILE}-wal"
    with files_limited_to(log.stat().st_size + 200_000):
        replies = {text_of(item): rate(item) for item in person.hand}
        assert client.get("/health").is_success
    saved = [text for text, reply in replies.items() if reply.json().get("results") == ["saved"]]
    assert 0 < len(saved) < len(replies)
    for reply in (reply for text, reply in replies.items() if text not in saved):
        assert reply.status_code == 503
        assert "disk has room" in reply.json()["error"]
        assert DATABASE_FILE not in reply.text
    assert [text for _, text, _ in stored(study)] == saved

    assert all(rate(item).json()["results"] == ["saved"] for item in person.hand)
    assert sorted(text for _, text, _ in stored(study)) == sorted(replies)
    assert not workspace.db.is_damaged()


@pytest.mark.parametrize("room", [100_000, 2_000_000], ids=["database", "models"])
def test_a_backup_that_does_not_fit_leaves_the_one_before(
    workspace, cli, folder, files_limited_to, room
):
    study = make_study(workspace, [[0, 2]])
    (study.folder("models", "abc") / "weights").write_bytes(bytes(3_000_000))
    (folder / "backup.zip").write_bytes(EARLIER)
    before = set(workspace.home.iterdir())
    with files_limited_to(room):
        outcome = cli("backup", folder / "backup.zip")
    assert outcome.status == 1
    assert "disk" in outcome.err
    assert ("database could not be copied" in outcome.err) == (room == 100_000)
    assert contents(folder) == {"backup.zip": EARLIER}
    assert set(workspace.home.iterdir()) == before


def test_a_restore_that_does_not_fit_changes_nothing(workspace, cli, folder, files_limited_to):
    study = make_study(workspace, [[0, 2]])
    cli("backup", folder / "backup.zip")
    (weights := study.folder("models", "abc") / "weights").write_bytes(bytes(3_000_000))
    later = make_study(workspace, [[3]], name="later")
    with files_limited_to(2_000_000):
        outcome = cli("restore", folder / "backup.zip")
    assert outcome.status == 1
    assert "disk" in outcome.err
    assert (len(stored(later)), weights.stat().st_size) == (1, 3_000_000)
    assert not [*workspace.home.glob("scratch/*"), *workspace.home.glob("backups/*")]


def test_no_command_leaves_half_a_file(workspace, cli, folder, tmp_path, files_limited_to):
    [run] = trained(toy_study(workspace, 60), RunConfig("tfidf", folds=1))
    (comments := tmp_path / "comments.csv").write_text("text\n" + "thanks friend\n" * 50)
    commands = {
        "labels.csv": ("export", "study", "labels", "--out"),
        "report.html": ("report", "study", "--out"),
        "predictions.csv": ("results", "study", "--predictions"),
        "curves.csv": ("inspect", run.pk, "--curves"),
        "folds.csv": ("runs", "export-folds", "study", "--out"),
        "scored.csv": ("score-file", run.pk, comments, "--out"),
    }
    for name, command in commands.items():
        (folder / name).write_bytes(EARLIER)
        with files_limited_to(200):
            outcome = cli(*command, folder / name)
        assert (outcome.status, "free disk space" in outcome.err) == (1, True), outcome.err
    assert contents(folder) == dict.fromkeys(commands, EARLIER)
