"""Imports against a real database: all or nothing, out of sight until done, and only once."""

import subprocess
import sys
import threading

import pytest
from sqlalchemy import func, select

from cctk.errors import ConflictError, InputError
from cctk.services.study import dataset, studies
from cctk.services.study.selection import Selected
from cctk.services.transfer import imports, staging
from cctk.services.transfer.imports import ImportOptions
from cctk.store.tables import metadata
from tests.factories import shared_file
from tests.formats.reading import saved

RATINGS = "id,text,parent,arm,annotator,code\n1,x,p,context,a,0\n2,y,p,no_context,b,2\n"
MORE = "id,text,parent,arm,annotator,code\n1,x,p,context,c,3\n3,z,q,context,a,2\n"


@pytest.fixture
def run(workspace, tmp_path):
    def run(content, progress=lambda *_: None, name="data.csv", **options):
        path = saved(tmp_path, content, name)
        return imports.import_files(workspace, "s", [path], ImportOptions(**options), progress)

    return run


def row_counts(workspace):
    with workspace.db.read() as tx:
        tables = metadata.tables
        return {name: tx.scalar(select(func.count()).select_from(tables[name])) for name in tables}


def load(workspace):
    return dataset.load(studies.get(workspace, "s"))


def test_the_cat_data_gives_its_published_counts(workspace):
    report = imports.import_files(workspace, "s", [shared_file("cat/cat_small.csv")])
    data = load(workspace)
    assert report.ratings_by_arm == {"no_context": 2976, "context": 3012}
    assert data.counts["no_context"].sum(axis=0).tolist() == [2452, 79, 445, 0]
    assert data.labels["switch"].value_counts().to_dict() == {"": 832, "up": 116, "down": 30}
    again = imports.import_files(workspace, "s", [shared_file("cat/cat_small.csv")])
    assert not again.changes_anything


def test_given_labels_and_scores(workspace):
    options = ImportOptions(arm="context", map=(("score:api", "api"),))
    imports.import_files(workspace, "s", [shared_file("cat/gc.csv")], options)
    data = load(workspace)
    assert (len(data.comments), data.labels["label_context"].sum()) == (10_000, 151)
    assert data.imported_scores["score:api"].notna().all()
    assert data.texts["comment_id"].iloc[0] == "100030037.40314.40314"


def test_convabuse_gives_its_known_alpha(workspace):
    options = ImportOptions(
        arm="context",
        map=(("text", "user"), ("parent", "agent"), ("code", "severity")),
        recode=(("1", "0"), ("0", "1"), ("-1", "2"), ("-2", "3"), ("-3", "3")),
    )
    imports.import_files(workspace, "s", [shared_file("convabuse/ratings.csv")], options)
    found = Selected(load(workspace)).agreement.to_json()["arms"]["context"]
    assert found["ratings"] == 12_411
    assert found["subsets"]["all"]["alpha_interval"]["value"] == pytest.approx(0.672424, abs=1e-6)


def test_a_file_saved_again_adds_nothing(workspace, run):
    content = 'text,parent_text,tox_codes_ic,tox_codes_parent,n\n"a\nb","p\nq",[0. 1.],[1.],7\n'
    run(content + content.partition("\n")[2])
    before = row_counts(workspace)
    report = run((content + content.partition("\n")[2]).replace("\n", "\r\n"))
    assert (before["comments"], before["ratings"]) == (3, 5)
    assert row_counts(workspace) == before
    assert report.summary() == "nothing"


def test_a_later_file_completes_stored_comments(workspace, run):
    run("id,text,rater,code,topic\n1,x,a,2,cats\n2,y,a,0,dogs\n", arm="no_context")
    report = run("id,parent,title,rater,code,site\n1,p,t,b,3,wiki\n", arm="context")
    run("id,text,parent_id\n4,w,3\n3,z,2\n")
    data = load(workspace)
    assert (report.completed, report.added["ratings"]) == (1, 1)
    assert data.texts.to_numpy().tolist() == [
        ["1", "x", "p", "t"],
        ["2", "y", "", ""],
        ["4", "w", "z", ""],
        ["3", "z", "y", ""],
    ]
    assert data.extras.iloc[0].to_dict() == {"topic": "cats", "site": "wiki"}
    assert "leads back to itself" in run("id,text,parent_id\n2,y,4\n").warnings[0]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("1,other,p,context,c,2", '"x" in the study'),
        ("1,x,other,context,c,2", '"p" in the study'),
        ("1,x,p,context,a,2", "is 2 here, and 0 in the study"),
        ("1,x,p,context,b,2", "no_context arm in the study"),
    ],
)
def test_a_contradiction_with_the_study_stores_nothing(workspace, run, row, said):
    run(RATINGS)
    before = row_counts(workspace)
    with pytest.raises(InputError, match=f"(?s)row 4.*{said}.*Nothing was imported"):
        run(f"{MORE}{row}\n".replace("1,x,p,context,c,3", "5,v,p,context,c,3"))
    assert row_counts(workspace) == before


def test_a_dry_run_stores_nothing(workspace, run):
    report = run(RATINGS, dry_run=True)
    assert report.summary() == "2 comments, 1 parent, 2 ratings and 2 annotators"
    assert not any(row_counts(workspace).values())


def test_staged_rows_are_out_of_sight_and_go_when_the_import_fails(workspace, run):
    def stop(_, stage):
        if stage == "Storing ratings":
            assert row_counts(workspace)["comments"] > seen["comments"]
            study = studies.find(workspace, "s")
            assert len(dataset.load(study).comments) == 2 if seen["studies"] else study is None
            raise KeyboardInterrupt

    for content in (RATINGS, MORE):
        seen = row_counts(workspace)
        with pytest.raises(KeyboardInterrupt):
            run(content, stop)
        assert row_counts(workspace) == seen
        run(content)


KILLED = """
import os, sys
from cctk.services.transfer import imports, staging
from cctk.services.workspace.workspace import open_workspace
staging.Staging.commit = lambda *_: os._exit(9)
imports.import_files(open_workspace(), "s", [sys.argv[1]])
"""


def test_a_killed_import_is_swept_by_the_next(workspace, run, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, saved(tmp_path, MORE)], check=False)
    assert row_counts(workspace)["ratings"] == 2
    assert studies.all_studies(workspace) == []
    run(RATINGS)
    assert load(workspace).texts["comment_id"].tolist() == ["1", "2"]
    assert row_counts(workspace)["ratings"] == 2


def test_an_import_that_was_swept_cannot_commit(workspace, run, monkeypatch):
    def sweep(_, stage):
        if stage == "Storing ratings":
            staging.sweep(workspace)
            assert row_counts(workspace)["comments"] == 3
            monkeypatch.setattr(staging, "ABANDONED_SECONDS", -1)
            staging.sweep(workspace)

    with pytest.raises(ConflictError, match="Nothing was imported"):
        run(RATINGS, sweep)
    assert not any(row_counts(workspace).values())


def test_two_imports_at_once_take_turns(workspace, run):
    waiting = threading.Event()

    def note(_, stage):
        if stage.startswith("Waiting"):
            waiting.set()

    second = threading.Thread(target=run, args=(MORE, note, "more.csv"))

    def start_second(_, stage):
        if stage == "Storing ratings":
            second.start()
            assert waiting.wait(60)

    run(RATINGS, start_second)
    second.join()
    data = load(workspace)
    assert (len(data.comments), len(data.all_ratings), len(data.annotators)) == (3, 4, 3)


def test_links_survive_chunks(workspace, run, monkeypatch):
    monkeypatch.setattr(staging, "CHUNK_ROWS", 2)
    run("id,text,parent_id\n" + "".join(f"{n},t{n},{n + 1}\n" for n in range(7)))
    assert load(workspace).texts["parent"].tolist() == [f"t{n}" for n in range(1, 7)] + [""]
