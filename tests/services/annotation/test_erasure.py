"""After an erasure, no file of the workspace holds the person's ids or notes."""

import io
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import select, update

from cctk.errors import NotFoundError
from cctk.services.annotation import erasure, invites
from cctk.services.study import dataset, studies
from cctk.services.transfer import restore
from cctk.services.workspace.workspace import DATABASE_FILE, Workspace
from cctk.store import snapshots
from cctk.store.database import Database
from cctk.store.tables.ratings import annotators
from cctk.store.tables.studies import comments
from tests.crowd import Person, answer, stored
from tests.factories import make_study
from tests.services.test_interruptions import killed_at, reopened

PID, SESSION, NOTE = "5f3a9c1e7b2d4a6f8e0c1b3d", "9e8d7c6b5a4f3e2d1c0b", "I live on Quince Lane"
OTHER_PID = "60aa11bb22cc33dd44ee55ff"


def holders(home, *secrets):
    """The files, and members of ZIP files, in which any of these stands."""

    def search(name, content):
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.namelist():
                    yield from search(f"{name}/{member}", archive.read(member))
        elif any(secret.encode() in content for secret in secrets):
            yield name

    files = filter(lambda path: path.is_file() and path.suffix != ".lock", home.rglob("*"))
    return [found for file in files for found in search(file.name, _read(file))]


def _read(file):
    """In another process: closing SQLite's files here would drop this process's locks on them."""
    return subprocess.run(["cat", file], capture_output=True, check=True).stdout


@pytest.fixture
def study(workspace):
    return make_study(workspace, texts=[f"comment {n}" for n in range(30)])


@pytest.fixture
def person(workspace, study):
    link = invites.open_link(study).path
    Person(workspace, link, PROLIFIC_PID=OTHER_PID).join().rate_hand()
    joined = Person(workspace, link, PROLIFIC_PID=PID, SESSION_ID=SESSION).join()
    first, second, *_ = joined.hand
    joined.send(answer(first, 2, note=NOTE), answer(second, state="skipped", note=NOTE))
    joined.send(answer(first, 3, later=1))
    return joined


def test_no_byte_of_them_stays(workspace, study, person, tmp_path):
    with workspace.db.write() as tx:
        tx.execute(update(comments).values(extra={"PROLIFIC_PID": PID, "topic": "cats"}))
    kept = workspace.keep_backup("before-restore")
    (workspace.folder("transfers", f"study-{study.pk}-x") / "ratings.csv").write_text(NOTE)
    killed_at("cctk.bundles.backup_file.write", "backup", tmp_path / "killed.zip")
    secrets = (PID, SESSION, NOTE, person.name)
    assert len(holders(workspace.home, *secrets)) >= 3

    said = erasure.erase(study, person.name)

    assert (holders(workspace.home, *secrets), "could not" in said) == ([], False)
    other = Workspace.at(tmp_path / "other")
    restore.restore(other, kept)
    assert stored(studies.get(other, "study")) == stored(study) != []
    assert holders(other.home, OTHER_PID)
    with pytest.raises(NotFoundError):
        erasure.erase(study, person.name)


def test_a_kill_after_the_rows_went_is_made_up_for(workspace, study, person):
    script = "cctk.store.database.Database.purge"
    killed_at(script, "annotator", "erase", "study", person.name, "--yes")
    reopened()
    assert holders(workspace.home, PID, NOTE) == []


def test_ids_imported_beside_their_ratings_go_and_other_columns_stay(workspace, study):
    rated = make_study(workspace, [[0, 2], [3], [None, 0]], name="imported")
    columns = {"c0": {"votes": "0"}, "c1": {"PROLIFIC_PID": PID}, "c2": {"PROLIFIC_PID": OTHER_PID}}
    with workspace.db.write() as tx:
        for comment_id, extra in columns.items():
            # The other study stands for a copy, which takes comments' columns along.
            copies = update(comments).where(comments.c.comment_id == comment_id)
            tx.execute(copies.values(extra=extra))
    erasure.erase(rated, "no_context-0")
    with workspace.db.read() as tx:
        left = str(tx.scalars(select(comments.c.extra)).all())
    assert (PID in left, left.count(OTHER_PID), left.count("'votes': '0'")) == (False, 2, 2)
    assert holders(workspace.home, PID) == []
    assert dataset.load(rated).annotators["name"].tolist() == ["no_context-1"]


def test_it_names_what_it_could_not_reach(workspace, study, person):
    second = make_study(workspace, texts=["another"], name="second")
    there = Person(workspace, invites.open_link(second).path, PROLIFIC_PID=PID).join()
    damaged = workspace.folder("backups", "damaged-1234")
    said = erasure.erase(study, person.name)
    assert f'also "{there.name}" in the study "second"' in said
    assert said.endswith(f"Delete them: {damaged}")


def test_a_numbered_name_is_nobody_else(workspace):
    rated = make_study(workspace, [[0, 2], [None, 0]], name="rated")
    make_study(workspace, [[0, 2]], name="unrelated")
    with workspace.db.write() as tx:
        tx.execute(update(comments).values(extra={"checked_by": "no_context-0, no_context-01"}))
    said = erasure.erase(rated, "no_context-0")
    with workspace.db.read() as tx:
        left = tx.scalars(select(comments.c.extra).where(comments.c.is_target).order_by("pk"))
        assert [extra["checked_by"] for extra in left] == [
            "[erased], no_context-01",
            "[erased], no_context-01",
            "no_context-0, no_context-01",
        ]
    assert "unrelated" not in said


def test_their_id_goes_from_a_backup_made_before_they_joined(workspace, study):
    with workspace.db.write() as tx:
        tx.execute(update(comments).values(extra={"address": f"rate%3Fpid%3D{PID}"}))
    workspace.keep_backup("before-restore")
    joined = Person(workspace, invites.open_link(study).path, PROLIFIC_PID=PID).join()
    erasure.erase(study, joined.name)
    assert holders(workspace.home, PID) == []


def test_they_go_from_the_database_that_the_workspace_had_before(workspace, study, person):
    if workspace.db.is_sqlite:
        pytest.skip("Only a move to PostgreSQL leaves a database behind")
    snapshots.save(workspace.db, workspace.home / DATABASE_FILE)
    erasure.erase(study, person.name)
    assert holders(workspace.home, PID, NOTE) == []
    assert holders(workspace.home, OTHER_PID) == [DATABASE_FILE]


def test_it_names_a_backup_that_was_killed_in_the_workspace(workspace, study, person):
    killed_at("cctk.bundles.backup_file._read_back", "backup", workspace.home / "night.zip")
    [partial] = workspace.home.glob("*/night.zip")
    assert erasure.erase(study, person.name).endswith(f"Delete them: {partial.parent}")


def test_they_go_from_a_backup_of_the_first_release(workspace, tmp_path):
    released = Path(__file__).parents[2] / "releases" / "0.1.0" / "backup.zip"
    restore.restore(workspace, released)
    kept = workspace.folder("backups") / "old.zip"
    kept.write_bytes(released.read_bytes())
    with workspace.db.read() as tx:
        everyone = tx.execute(select(annotators).order_by("pk")).all()
    gone = next(row for row in everyone if row.source == "browser")

    erasure.erase(studies.get_by_pk(workspace, gone.study_pk), gone.name)

    assert holders(workspace.home, gone.name) == []
    with zipfile.ZipFile(kept) as rewritten:
        path = Path(rewritten.extract(DATABASE_FILE, tmp_path))
    with closing(Database.in_file(path)) as old, old.read() as tx:
        left = tx.execute(select(annotators).order_by("pk")).all()
    assert left == [row for row in everyone if row != gone]


def test_backups_may_be_kept_on_another_disk(workspace, study, person):
    memory = Path("/dev/shm")
    if not memory.is_dir() or memory.stat().st_dev == workspace.home.stat().st_dev:
        pytest.skip("There is no second disk")
    with TemporaryDirectory(dir=memory) as other:
        (workspace.home / "backups").symlink_to(other)
        workspace.keep_backup("before-restore")
        erasure.erase(study, person.name)
        assert holders(Path(other), PID) == [] != holders(Path(other), OTHER_PID)
