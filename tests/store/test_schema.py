import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from cctk.bundles import backup_file
from cctk.errors import ConflictError, InputError, UnavailableError
from cctk.services.study import dataset, studies
from cctk.services.workspace.workspace import DATABASE_FILE, Workspace
from cctk.settings import app_root
from cctk.store import migrations
from cctk.store.tables import metadata
from tests.factories import make_study
from tests.harness import free_port
from tests.store.schema_text import schema_text


def test_the_migrations_build_the_tables(workspace):
    with workspace.db.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx), metadata) == []


def test_the_schema_for_reading_is_current():
    assert (app_root() / "db" / "schema.sql").read_text() == schema_text(), "run `make schema`"


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    """Makes this process a later release, with one more migration."""

    def add(workspace, body):
        scripts = shutil.copytree(app_root() / "db", tmp_path / "release" / "db")
        head = migrations.revisions(workspace.db)[1]
        (scripts / "versions" / "9000_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', '{head}'\n"
            f"def upgrade():\n    op.execute('CREATE TABLE later (n INTEGER)')\n    {body}\n"
        )
        monkeypatch.setattr(migrations, "app_root", lambda: scripts.parent)

    return add


def test_a_backup_is_taken_before_migrating(workspace, add_migration, tmp_path):
    make_study(workspace, [[0, 2]])
    add_migration(workspace, "op.execute('DELETE FROM ratings')")
    workspace.migrate()
    assert migrations.revisions(workspace.db) == ("9000", "9000")
    [kept] = (workspace.home / "backups").iterdir()
    database, _ = backup_file.unpack(kept, tmp_path / "unpacked")
    with closing(sqlite3.connect(database)) as old:
        assert old.execute("SELECT code FROM ratings ORDER BY pk").fetchall() == [(0,), (2,)]


def test_a_migration_that_fails_changes_nothing(workspace, add_migration):
    add_migration(workspace, "raise RuntimeError")
    with pytest.raises(RuntimeError):
        workspace.migrate()
    assert "later" not in inspect(workspace.db.engine).get_table_names()


def test_a_database_from_a_newer_release_is_refused_untouched(home, migrated_sqlite):
    home.mkdir()
    path = shutil.copy(migrated_sqlite, home / DATABASE_FILE)
    with closing(sqlite3.connect(path)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    workspace = Workspace.at(home)
    with pytest.raises(ConflictError, match="newer release"):
        workspace.migrate()
    workspace.db.close()
    assert path.read_bytes() == before


def test_a_full_database_is_an_error_and_stores_nothing(home):
    workspace = Workspace.at(home)
    workspace.migrate()
    with workspace.db.write() as tx:
        tx.exec_driver_sql("PRAGMA max_page_count = 1")  # SQLite raises this to the present size.
    with pytest.raises(UnavailableError, match="disk is full"):
        make_study(workspace, [[0]] * 50, texts=["x" * 5000] * 50)
    assert dataset.load(studies.get(workspace, "study")).comments.empty


@pytest.mark.parametrize("url", ["nonsense", "mysql://localhost/cctk"])
def test_a_wrong_database_address_is_named(home, url):
    with pytest.raises(InputError, match="CCTK_DATABASE_URL"):
        Workspace.at(home, url)


def test_an_unreachable_database_is_named_without_its_password(home):
    workspace = Workspace.at(home, f"postgresql://user:hunter2@127.0.0.1:{free_port()}/cctk")
    with pytest.raises(UnavailableError, match="can be reached") as refused:
        workspace.migrate()
    assert "hunter2" not in str(refused.value)
