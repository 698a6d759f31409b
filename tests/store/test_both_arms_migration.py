"""The migration that lets one person rate in both arms, from the first release's data."""

import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, delete, insert, select
from sqlalchemy.exc import IntegrityError

from cctk.services.workspace.workspace import DATABASE_FILE
from cctk.store import migrations, snapshots
from cctk.store.database import Database
from cctk.store.tables.ratings import annotator_attributes, annotators, ratings
from tests.conftest import POSTGRES, postgres_database

BACKUP = Path(__file__).parents[1] / "releases" / "0.1.0" / "backup.zip"


@pytest.fixture(params=["sqlite", "postgresql"])
def released(request, tmp_path):
    """A database as the first release left it."""
    with zipfile.ZipFile(BACKUP) as backup:
        path = backup.extract(DATABASE_FILE, tmp_path)
    with closing(Database(f"sqlite:///{path}")) as sqlite:
        if request.param == "sqlite":
            yield sqlite
            return
        if not POSTGRES:
            pytest.skip("CCTK_TEST_POSTGRES_URL names no PostgreSQL server")
        with postgres_database(template="template1") as url, closing(Database(url)) as postgres:
            migrations.upgrade(postgres, "0001")
            snapshots.load(postgres, sqlite)
            yield postgres


def every_row(database):
    with database.read() as tx:
        (schema := MetaData()).reflect(tx)
        return {
            name: tx.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.tables.items()
            if name != "alembic_version"
        }


def test_no_row_is_lost_and_a_person_can_then_rate_in_both_arms(released):
    before = every_row(released)
    assert all(before[name] for name in ("ratings", "annotators", "leases", "enrolments"))
    migrations.upgrade(released, "0002")
    assert every_row(released) == before | {"annotator_attributes": [], "comment_additions": []}

    rating = next(row for row in before["ratings"] if row.annotator_pk)._asdict()
    person = rating["annotator_pk"]
    del rating["pk"]
    other_arm = "context" if rating["arm"] == "no_context" else "no_context"
    with released.write() as tx:
        tx.execute(insert(ratings).values(rating | {"arm": other_arm}))
        tx.execute(insert(annotator_attributes).values(annotator_pk=person, name="age", value="30"))
    for wrong in ({}, {"arm": "neither"}, {"annotator_pk": 10**6}, {"code": 9}):
        with pytest.raises(IntegrityError), released.write() as tx:
            tx.execute(insert(ratings).values(rating | wrong))

    with released.write() as tx:
        tx.execute(delete(annotators).where(annotators.c.pk == person))
    after = every_row(released)
    assert after["annotator_attributes"] == []
    assert after["ratings"] == [row for row in before["ratings"] if row.annotator_pk != person]


def test_every_stored_value_outlasts_all_later_migrations(released):
    before = every_row(released)
    migrations.upgrade(released)
    after = every_row(released)
    for name, rows in before.items():
        assert len(after[name]) == len(rows)
        for old, new in zip(rows, after[name], strict=True):
            assert old._asdict().items() <= new._asdict().items()
