"""The jobs behind the import and export pages."""

import io
import os

import pandas as pd
import pytest

from cctk.errors import InputError
from cctk.exports import prepared
from cctk.services.background import job_files
from cctk.services.study import studies
from cctk.services.transfer import import_drafts
from cctk.worker.runner import run_here


def upload(workspace, *names):
    return job_files.save_uploads(workspace, [(n, io.BytesIO(b"said,code\nx,2\n")) for n in names])


def finished(workspace, job_pk):
    return run_here(workspace, [job_pk], lambda job: None)[0]


def test_a_preview_an_import_and_an_export(workspace):
    table = io.BytesIO()
    pd.DataFrame({"said": ["x"], "code": [2]}).to_parquet(table)
    draft = import_drafts.choose_study(import_drafts.start(workspace, [("a.parquet", table)]), "s")
    draft = import_drafts.answer(draft, "So.", map=(("text", "said"),), arm="context")
    assert import_drafts.find(workspace, draft.name) == draft
    assert import_drafts.find(workspace, f"../transfers/{draft.name}") is None
    previewing = import_drafts.preview(workspace, draft)
    assert import_drafts.preview(workspace, draft).pk == previewing.pk
    assert finished(workspace, previewing.pk).result == {}
    report = import_drafts.preview(workspace, draft)
    assert report.summary() == "1 comment and 1 rating"
    assert studies.find(workspace, "s") is None

    job_pk = import_drafts.queue(workspace, draft, report)
    assert import_drafts.queue(workspace, draft, report) == job_pk
    result = finished(workspace, job_pk).result
    assert result["added"] == report.added
    assert "said" not in str(result)
    assert not draft.folder.exists()
    job_pk = prepared.queue(studies.get(workspace, "s"), "ratings", "a.jsonl")
    assert finished(workspace, job_pk).result["rows"] == 1

    job_files.sweep(workspace)
    assert [path.name for path in workspace.folder("transfers").glob("*/*")] == ["a.jsonl"]
    studies.delete(studies.get(workspace, "s"))
    job_files.sweep(workspace)
    assert not list(workspace.folder("transfers").iterdir())


def test_uploads_stay_in_their_folder_for_a_day(workspace):
    paths = upload(workspace, "../../a.csv", "C:\\b.csv", "..", f"{'é' * 300}.csv")
    assert [path.name for path in paths[:2]] == ["a.csv", "b.csv"]
    assert {path.resolve().parent.parent for path in paths} == {workspace.folder("transfers")}
    os.utime(paths[0].parent, (0, 0))
    with pytest.raises(InputError, match="Two of the files"):
        upload(workspace, "a.csv", "a.csv")
    assert not list(workspace.folder("transfers").iterdir())
