"""Exported tables, and what comes back when they are imported."""

import csv
import json
from random import Random

import openpyxl
import pandas as pd
import pytest

from cctk.errors import InputError
from cctk.exports import writing
from cctk.formats.files import WRITERS
from cctk.services.study import studies, tags
from cctk.services.transfer import imports
from tests.factories import make_study
from tests.formats.reading import Read, saved

OF_COMMENTS = [kind for kind in writing.TABLES if kind != "annotators"]
TRICKY = [
    *["=1+1", "'", "-", "+", "@", '"', ",", ";", " ", "\t", "\r\n", "\r", "\n", "\u2028", "\ufeff"],
    *["_x000D_", "<r>", "</r>", "&amp;", "\\", "NA", "null", "007", "1.0", "1234567890123456789"],
]


def any_text(random):
    """Pieces that formats stumble on, mixed with characters from all of Unicode."""
    ranges = [(1, 0x100), (0x100, 0xD800), (0xE000, 0x110000)]
    pieces = [*random.choices(TRICKY, k=6), *(chr(random.randrange(*span)) for span in ranges)]
    text = "".join(random.sample(pieces, random.randint(1, 5)))
    return text if text.strip() else any_text(random)


@pytest.mark.parametrize("suffix", WRITERS)
def test_any_text_and_id_come_back_from_every_export(workspace, tmp_path, suffix):
    random = Random(suffix)
    ids = dict.fromkeys(any_text(random).strip() for _ in range(400))
    rows = [(comment_id, *(any_text(random) for _ in range(3))) for comment_id in ids]
    names = ("comment_id", "text", "parent", "title")
    rated = {"code_no_context": [0, 0], "code_context": [2, 3]}
    records = [dict(zip(names, row, strict=True)) | rated for row in rows]
    imports.import_files(workspace, "s", [saved(tmp_path, json.dumps(records), "in.json")])
    for kind in OF_COMMENTS:
        writing.export(studies.get(workspace, "s"), kind, tmp_path / f"out{suffix}")
        read = Read(tmp_path / f"out{suffix}")
        assert read.comments == rows, kind
        assert len(read.ratings) == (4 * len(rows) if kind == "ratings" else 0)


@pytest.fixture
def study(workspace):
    return make_study(
        workspace, [[0, 0, 2], [0], []], [[2, 1, 3], [0], []], texts=["=1+1", "b", "c"]
    )


def test_labels_are_exact_and_missing_ones_are_null(study, tmp_path):
    writing.export(study, "labels", tmp_path / "a.jsonl")
    writing.export(study, "labels", tmp_path / "a.parquet")
    first, _, unrated = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    assert list(first.items())[:9] == [
        *[("comment_id", "c0"), ("text", "=1+1"), ("parent", "parent 0"), ("title", "title 0")],
        *[("score_no_context", 1 / 3), ("label_no_context", 0)],
        *[("score_context", pytest.approx(2.5 / 3, abs=1e-15)), ("label_context", 1)],
        ("switch", "up"),
    ]
    assert (first["share_unsure_context"], first["n_context"]) == (1 / 3, 3)
    assert (unrated["label_context"], unrated["score_context"]) == (None, None)
    assert pd.read_parquet(tmp_path / "a.parquet").iloc[0].dropna().to_dict() == {
        name: value for name, value in first.items() if value is not None
    }


def test_switches_carry_their_tags(study, tmp_path):
    tags.replace(study, "c0", ["sarcasm"])
    assert writing.export(study, "switches", tmp_path / "a.jsonl") == 1
    assert json.loads((tmp_path / "a.jsonl").read_text())["tags"] == "sarcasm"


def test_a_formula_opens_as_text(study, tmp_path):
    writing.export(study, "ratings", tmp_path / "a.csv")
    writing.export(study, "ratings", tmp_path / "a.xlsx")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, *_ = csv.reader(file)
    assert header[:7] == ["comment_id", "text", "parent", "title", "arm", "annotator", "code"]
    assert first[:7] == ["c0", "'=1+1", "parent 0", "title 0", "no_context", "no_context-0", "0"]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].data_type, sheet["G2"].value) == ("=1+1", "s", 0)


@pytest.mark.parametrize("kind", ["comments", "ratings"])
def test_a_studys_own_export_adds_nothing_to_it(workspace, tmp_path, kind):
    content = "id,text,parent_id,code_context,score:m,=topic\n1,x,,[0 2],0.5,t\n2,y,1,[3],,\n"
    imports.import_files(workspace, "s", [saved(tmp_path, content)])
    writing.export(studies.get(workspace, "s"), kind, tmp_path / "out.csv")
    assert not imports.import_files(workspace, "s", [tmp_path / "out.csv"]).changes_anything
    if kind == "comments":
        header = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[0]
        assert header == "comment_id,text,parent,title,parent_id,score:m,'=topic"


def test_an_empty_study_exports_its_headers(workspace, tmp_path):
    empty = make_study(workspace)
    for kind in OF_COMMENTS:
        for suffix in WRITERS:
            assert writing.export(empty, kind, tmp_path / f"a{suffix}") == 0
        assert (tmp_path / "a.csv").read_text("utf-8-sig").startswith("comment_id,text,parent")


def test_a_failed_export_leaves_the_old_file(workspace, tmp_path):
    study = make_study(workspace, texts=["x" * 40_000])
    path = saved(tmp_path, "old", "a.xlsx")
    with pytest.raises(InputError, match="32,767 characters"):
        writing.export(study, "comments", path)
    assert path.read_text() == "old"


def test_an_archive_does_not_replace_the_database(workspace):
    with pytest.raises(InputError, match="the workspace's database"):
        writing.export(make_study(workspace), "archive", workspace.home / "cctk.sqlite3")
