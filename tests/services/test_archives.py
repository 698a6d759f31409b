"""A study's archive, and its release bundle."""

import hashlib
import io
import json
import zipfile
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from sqlalchemy import select

from cctk.bundles import archive_file
from cctk.errors import ConflictError, InputError
from cctk.exports import writing
from cctk.formats import limits
from cctk.models.config import RunConfig
from cctk.services.annotation import documents, invites, joining, work
from cctk.services.annotation.answers import Answer
from cctk.services.runs import run_queue, runs
from cctk.services.study import access, dataset, studies, tags
from cctk.services.transfer import imports
from cctk.services.workspace.workspace import Workspace
from cctk.store import archive_rows
from cctk.store.tables import metadata
from cctk.worker.runner import run_here
from tests.factories import make_study
from tests.formats.reading import saved
from tests.toy_comments import toy_study

PROLIFIC_ID, NOTE, WORKER = "5f1e2d3c4b5a69788796a5b4", "a private note", "A2XTURKWORKER"


@pytest.fixture
def study(workspace, tmp_path):
    """With something in most tables. Another study has the first keys."""
    make_study(workspace, [[0]], name="other", texts=["another study's comment"])
    study = toy_study(workspace, size=40, unrated=2)
    content = "id,text,parent_id,worker,code,label,score:m,topic\n"
    content += f"x,reply,y,{WORKER},2,1,0.5,t\ny,root,,,,,,\n"
    imports.import_files(
        workspace, "study", [saved(tmp_path, content)], imports.ImportOptions(arm="context")
    )
    tags.replace(study, "c5", ["sarcasm"])
    documents.save(study, {"guidelines": "Read it twice."})
    link = invites.open_link(study).path.rpartition("/")[2]
    arrival = joining.Arrival("cookie", link, query={"PROLIFIC_PID": PROLIFIC_ID})
    name = joining.join(
        workspace, arrival, joining.welcome(workspace, arrival)["terms"]["versions"]
    )
    first, second, *_ = work.exchange(workspace, "cookie", work.Batch(name))["items"]
    sent = [
        {"item": first["id"], "revision": 0, "state": "rated", "code": 0},
        {"item": first["id"], "revision": 1, "state": "rated", "code": 3, "seconds": 7.123},
        {"item": second["id"], "revision": 0, "state": "skipped", "note": NOTE},
    ]
    work.exchange(workspace, "cookie", work.Batch(name, list(map(Answer.from_json, sent))))
    return access.set_open_to_visitors(studies.get(workspace, "study"), True)


def train(study):
    (run,) = run_queue.queue(study, [RunConfig("tfidf", folds=2, seed=3)], held=True)
    run_here(study.workspace, [run.job.pk], lambda job: None)
    return runs.get(study.workspace, run.pk)


def contents(study):
    """Every archived row, with each key replaced by its rank, since keys change."""
    with study.db.read() as tx:
        tables = {
            name: pd.DataFrame([row for batch in batches for row in batch.to_pylist()])
            for name, _, batches in archive_rows.dump(tx, study.pk)
        }
    for table in tables.values():
        for column in (column for column in table if column == "pk" or column.endswith("_pk")):
            table[column] = table[column].astype(float).rank(method="dense")
    del tables["imports"]
    tables["studies"] = tables["studies"].drop(columns=["name", "settings"])
    return {name: table.to_csv() for name, table in tables.items()}


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def readable(path):
    """All that the file holds, as text."""
    return "\n".join(
        pd.read_parquet(io.BytesIO(data)).to_csv()
        if name.endswith(".parquet")
        else data.decode("latin-1")
        for name, data in members(path).items()
    )


def test_every_table_is_archived_or_marked():
    for table in metadata.tables.values():
        assert archive_rows.is_left_out(table) or table.name in archive_rows.archived_tables(), (
            table.name
        )
    for table in archive_rows.archived_tables().values():
        for column in table.c:
            if archive_rows.is_left_out(column):
                assert column.nullable or column.default is not None, column
            else:
                assert not column.name.endswith("_pk") or column.foreign_keys, column
                assert not any(word in column.name for word in ("token", "password", "prolific"))


def test_an_archive_restores_in_another_workspace_and_back(study, tmp_path):
    run = train(study)
    writing.export(study, "archive", tmp_path / "there.zip")
    other = Workspace.at(tmp_path / "other")
    other.migrate()
    with closing(other.db):
        imports.import_files(other, "copy", [tmp_path / "there.zip"])
        writing.export(studies.get(other, "copy"), "archive", tmp_path / "back.cctk")
    report = imports.import_files(study.workspace, "copy", [tmp_path / "back.cctk"])

    copy = studies.get(study.workspace, "copy")
    assert report.summary() == "44 comments, 242 ratings, 8 annotators and 1 run"
    assert contents(copy) == contents(study)
    assert (
        dataset.load(copy).texts.to_numpy().tolist()
        == dataset.load(study).texts.to_numpy().tolist()
    )
    (restored,) = runs.all_runs(copy)
    assert runs.predictions(restored).equals(runs.predictions(run))
    assert {path.name for path in runs.saved_model(restored, 1).iterdir()} == {
        path.name for path in runs.saved_model(run, 1).iterdir()
    }
    assert "visitors" not in copy.settings
    with pytest.raises(ConflictError, match="already a study"):
        imports.import_files(study.workspace, "copy", [tmp_path / "back.cctk"])


def test_an_archive_holds_no_secret_and_no_other_study(study, tmp_path):
    writing.export(study, "archive", tmp_path / "a.zip")
    with study.db.read() as tx:
        token_hash = tx.scalar(select(metadata.tables["invites"].c.token_hash))
    text = readable(tmp_path / "a.zip")
    assert NOTE in text
    for absent in (PROLIFIC_ID, token_hash, "another study's comment"):
        assert absent not in text


def changed_table(name, **columns):
    def change(files):
        table = pd.read_parquet(io.BytesIO(files[f"tables/{name}.parquet"]))
        files[f"tables/{name}.parquet"] = table.assign(**columns).to_parquet()

    return change


DAMAGE = {
    "leads out of the study": lambda files: files.update({"files/../../escaped": b"x"}),
    "format version 99": lambda files: files.update({"cctk-study.json": b'{"version": 99}'}),
    "not a study's archive": lambda files: files.pop("cctk-study.json"),
    "is damaged": lambda files: files.update({"tables/ratings.parquet": b"cut"}),
    "does not know": changed_table("ratings", mood="good"),
    "comments that is missing": changed_table("ratings", comment_pk=1),
    "ratings: ": changed_table("ratings", code=9),
    "settings are not valid": changed_table("studies", target=0),
}


def test_a_damaged_archive_changes_nothing(workspace, tmp_path):
    make_study(workspace, [[0]], name="other")
    writing.export(make_study(workspace, [[0, 2]]), "archive", tmp_path / "a.zip")
    for cause, damage in DAMAGE.items():
        files = members(tmp_path / "a.zip")
        damage(files)
        with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        with pytest.raises(InputError, match=cause):
            imports.import_files(workspace, "copy", [tmp_path / "bad.zip"])
    with workspace.db.read() as tx:
        assert list(tx.scalars(select(archive_rows.studies.c.name).order_by("pk"))) == [
            "other",
            "study",
        ]


def test_a_small_archive_of_huge_tables_is_refused_before_it_is_unpacked(tmp_path):
    def packed(repeats):
        text = pa.DictionaryArray.from_arrays([0] * repeats, ["a" * 2 * limits.MAX_CELL_LENGTH])
        table = io.BytesIO()
        pq.write_table(pa.table({"text": text}), table, compression="zstd", store_schema=False)
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as file:
            file.writestr("cctk-study.json", json.dumps({"version": archive_file.VERSION}))
            file.writestr("tables/comments.parquet", table.getvalue())
        return tmp_path / "a.zip"

    with archive_file.opened(packed(2)) as source:
        assert len(next(source.batches("comments"))) == 2
    huge = packed(3_000)
    assert huge.stat().st_size < 100_000
    with pytest.raises(InputError, match="bytes in a table"), archive_file.opened(huge):
        pass


def test_a_runs_folder_must_lie_in_the_study(workspace, tmp_path):
    study = toy_study(workspace, size=40)
    run_queue.queue(study, [RunConfig("tfidf")])
    with study.db.write() as tx:
        tx.execute(metadata.tables["runs"].update().values(key="../.."))
    writing.export(study, "archive", tmp_path / "a.zip")
    with pytest.raises(InputError, match="leads out of the study"):
        imports.import_files(workspace, "copy", [tmp_path / "a.zip"])


def test_a_release_holds_no_id_note_or_time(study, tmp_path):
    writing.export(study, "release", tmp_path / "a.zip")
    with study.db.read() as tx:
        ratings = metadata.tables["ratings"]
        rated_at = tx.scalar(select(ratings.c.created_at).where(ratings.c.seconds == 7.123))
    text, files = readable(tmp_path / "a.zip"), members(tmp_path / "a.zip")
    names = dataset.load(study).annotators["name"]
    day = f"{pd.Timestamp(rated_at, unit='s'):%Y-%m-%d}"
    for absent in (PROLIFIC_ID, NOTE, "7.123", str(rated_at)[:7], day, *names):
        assert absent not in text
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        assert {member.date_time[0] for member in bundle.infolist()} == {1980}
    table = pd.read_parquet(io.BytesIO(files["data/ratings.parquet"]))
    assert list(table) == ["comment_id", "arm", "annotator", "code", "rating_source"]
    assert (len(table), table["annotator"].nunique()) == (242, 8)
    assert (table["rating_source"] == "browser").sum() == 1


def test_a_release_is_laid_out_as_its_card_says(study, tmp_path):
    run = train(study)
    writing.export(study, "release", tmp_path / "a.zip")
    files = members(tmp_path / "a.zip")
    sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    _, front, card = files["README.md"].decode().split("---\n", 2)
    paths = [config["data_files"][0]["path"] for config in yaml.safe_load(front)["configs"]]
    assert paths == [name for name in files if name.startswith("data/")]
    assert "The study has 44 comments" in card
    assert b"Read it twice." in files["guidelines.md"]
    assert json.loads(files["scheme.json"])["name"] == "cctk"
    folds = pd.read_parquet(io.BytesIO(files["data/folds.parquet"]))
    columns = ["fold", "part", "comment_id"]
    judged = folds.loc[folds["part"] != "train", columns].to_numpy().tolist()
    assert sorted(judged) == sorted(runs.predictions(run)[columns].to_numpy().tolist())
