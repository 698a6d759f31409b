"""Transactions that fail."""

import pytest
from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from cctk.services.study import dataset
from cctk.store.tables.studies import comments
from tests.factories import make_study


def test_a_commit_that_is_refused_changes_nothing_and_leaves_its_connection_usable(workspace):
    study = make_study(workspace, texts=["one"])
    workspace.db.close()  # From here on, the pool holds one connection.
    with pytest.raises(IntegrityError), workspace.db.write() as tx:
        tx.execute(update(comments).values(text="two", parent_pk=10**6))
    assert dataset.load(study).texts["text"].tolist() == ["one"]
