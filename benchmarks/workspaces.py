"""Workspaces and studies to measure on."""

import os
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sqlalchemy import insert

from cctk.services.study import studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import open_workspace
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments
from tests.factories import empty_study
from tests.stats.arms import CCTK

BATCH = 50_000


@contextmanager
def new_workspace():
    """An empty one, which commands and servers open too. Its `home.parent` is for other files."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, CCTK_HOME=str(Path(folder, "workspace"))),
        closing(open_workspace().db),
    ):
        yield open_workspace()


def imported(workspace, path, name="study", **options):
    import_files(workspace, name, [path], ImportOptions(**options))
    return studies.get(workspace, name)


def stored_study(workspace, size, rated, people):
    """A study of `size` comments, written straight into the store, as a large one must be.

    `rated` has `comment_pk` and `annotator_pk`, both from 1, `arm`, `code` and `source`.
    `people` is the annotators' source.
    """
    study = empty_study(workspace, "large", CCTK)
    pks = np.arange(1, size + 1)
    texts = pd.DataFrame({"pk": pks, "comment_id": pks.astype(str), "text": pks.astype(str)})
    named = rated.drop_duplicates("annotator_pk").rename(columns={"annotator_pk": "pk"})
    named = named[["pk", "arm"]].assign(name=named["pk"].astype(str), source=people)
    with workspace.db.write() as tx:
        for table, rows in ((comments, texts), (annotators, named), (ratings, rated)):
            for start in range(0, len(rows), BATCH):
                batch = rows.iloc[start : start + BATCH].to_dict("records")
                tx.execute(insert(table).values(study_pk=study.pk), batch)
    return study


def as_rows(arms):
    """The simulated arms' ratings, as `stored_study` takes them, but for their `source`."""
    columns = (
        {"comment_pk": of.rows + 1, "annotator_pk": of.annotators + 1, "code": of.columns}
        for of in arms.values()
    )
    tables = (pd.DataFrame(each).assign(arm=arm) for arm, each in zip(arms, columns, strict=True))
    return pd.concat(tables, ignore_index=True)
