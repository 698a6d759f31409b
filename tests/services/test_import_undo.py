"""Undoing an import."""

import pytest
from sqlalchemy import select, update

from cctk.errors import ConflictError, NotFoundError
from cctk.exports import writing
from cctk.models.config import RunConfig
from cctk.services.annotation import invites, joining, monitor, people, work
from cctk.services.runs import run_queue
from cctk.services.study import dataset, studies
from cctk.services.transfer import import_history, imports, staging
from cctk.store.tables import metadata
from cctk.store.tables.studies import comment_additions
from cctk.store.tables.studies import imports as import_rows
from tests.formats.reading import saved

COMMENTS = "id,text,topic\na,first,x\nb,second,\n"
RATINGS = "id,annotator,code\na,ann,2\nb,ann,0\n"
MORE = (
    "id,text,parent,title,topic,lang,annotator,code,score:m\n"
    "a,first,above,A title,other,en,bo,3,0.5\nb,second,,,y,en,ann,0,\nc,third,,,,,bo,0,0.1\n"
)


@pytest.fixture
def add(workspace, tmp_path):
    """Imports a file into the study "s", and gives the import's number."""

    def add(content, name="data.csv"):
        options = imports.ImportOptions(arm="context", scale="codes")
        imports.import_files(workspace, "s", [saved(tmp_path, content, name)], options)
        return int(import_history.table(studies.get(workspace, "s"))["import"].iloc[-1])

    return add


def every_row(workspace):
    with workspace.db.read() as tx:
        tables = metadata.sorted_tables
        return {t.name: tx.execute(select(t).order_by(*t.primary_key)).all() for t in tables}


def undo(workspace, number, **options):
    return import_history.undo(studies.get(workspace, "s"), number, **options)


def test_undoing_each_import_brings_back_every_row_as_it_was(workspace, add):
    states = [(every_row(workspace), add(content)) for content in (COMMENTS, RATINGS, MORE)]
    data = dataset.load(studies.get(workspace, "s"))
    assert data.texts["parent"].tolist() == ["above", "", ""]
    assert data.extras["topic"].tolist() == ["x", "y", ""]
    for before, number in reversed(states):
        undo(workspace, number)
        assert every_row(workspace) == before
    assert studies.all_studies(workspace) == []


def test_an_import_that_later_ones_rest_on_names_them(workspace, add):
    first, second, third = add(COMMENTS), add(RATINGS, "ann.csv"), add(MORE, "more.csv")
    before = every_row(workspace)
    with pytest.raises(ConflictError, match=f'{third}, "more.csv".*{second}, "ann.csv"'):
        undo(workspace, first)
    assert every_row(workspace) == before
    # The last import only repeats a rating of ann's, so hers can go, with a warning.
    assert "skipped as a repeat" in " ".join(undo(workspace, second).consequences)
    assert dataset.load(studies.get(workspace, "s")).annotators["name"].tolist() == ["bo"]
    with pytest.raises(NotFoundError, match="undone already"):
        undo(workspace, second)


def test_comments_that_annotators_were_shown_stay_but_imported_ratings_can_go(workspace, add):
    first, second = add(COMMENTS), add(RATINGS)
    study = studies.get(workspace, "s")
    arrival = joining.Arrival("cookie", invites.open_link(study).path.rpartition("/")[2], query={})
    name = joining.join(
        workspace, arrival, joining.welcome(workspace, arrival)["terms"]["versions"]
    )
    assert work.exchange(workspace, "cookie", work.Batch(name))["items"]
    assert monitor.measure(study).arms["context"].missing == 8
    undo(workspace, second)
    assert monitor.measure(study).arms["context"].missing == 10
    with pytest.raises(ConflictError, match="shown to 1 annotator"):
        undo(workspace, first)


def test_a_study_that_has_links_stays(workspace, add):
    number = add(COMMENTS)
    invites.open_link(studies.get(workspace, "s"))
    assert not undo(workspace, number).deletes_study
    assert dataset.load(studies.get(workspace, "s")).comments.empty


def test_runs_keep_the_comments_that_they_rest_on(workspace, add):
    rows = "".join(f"c{n},words {n},{n % 2}\n" for n in range(60))
    first, second = add(f"id,text,label\n{rows}"), add("id,annotator,code\nc1,ann,2\n")
    (run,) = run_queue.queue(studies.get(workspace, "s"), [RunConfig("tfidf", folds=2)], held=True)
    assert f"({run.pk}) keep the labels" in " ".join(undo(workspace, second).consequences)
    with pytest.raises(ConflictError, match=f"Delete them first: {run.pk}"):
        undo(workspace, first)


def test_consequences_that_were_not_agreed_to_stop_it(workspace, add):
    add(COMMENTS)
    number, study = add(RATINGS), studies.get(workspace, "s")
    agreed = import_history.plan_undo(study, number)
    people.set_excluded(study, "ann", True)
    with pytest.raises(ConflictError, match="changed elsewhere"):
        undo(workspace, number, seen=agreed.version)
    assert "you lose 1 exclusion" in " ".join(undo(workspace, number).consequences)


def test_an_undo_that_is_killed_is_out_of_sight_and_is_finished_later(workspace, add, monkeypatch):
    add(COMMENTS)
    number, study = add(MORE), studies.get(workspace, "s")
    with monkeypatch.context() as patch:
        patch.setattr(staging, "sweep", lambda *_: None)
        undo(workspace, number)
    data = dataset.load(study)
    assert (data.texts["parent"].tolist(), len(data.all_ratings)) == (["", ""], 0)
    add(MORE)
    assert len(dataset.load(study).all_ratings) == 3


def test_an_import_of_the_first_release_says_what_it_cannot_take_back(workspace, add):
    add(COMMENTS)
    number = add(MORE)
    with workspace.db.write() as tx:
        tx.execute(comment_additions.delete())
        tx.execute(update(import_rows).values(summary={"comments": 1}))
    assert "An earlier release" in " ".join(undo(workspace, number).consequences)
    texts = dataset.load(studies.get(workspace, "s")).texts
    assert texts[["parent", "title"]].to_numpy().tolist() == [["", "A title"], ["", ""]]


def test_the_command_lists_asks_and_undoes_in_a_restored_archive(workspace, add, cli, tmp_path):
    add(COMMENTS)
    add(MORE)
    writing.export(studies.get(workspace, "s"), "archive", tmp_path / "s.zip")
    assert cli("import", tmp_path / "s.zip", "--study", "t").status == 0
    restored, _, last = cli("imports", "t", "--json").json()["imports"]
    assert last["added"].endswith("; more about 2 comments")
    assert "Delete the study" in cli("imports", "t", "--undo", restored["import"], "--yes").err
    declined = cli("imports", "t", "--undo", last["import"], stdin="n\n")
    assert declined.status == 1
    assert "This removes 1 comment, 1 parent, 3 ratings, 2 annotators and 2 scores" in declined.err
    assert cli("imports", "t", "--undo", last["import"], stdin="y\n").status == 0
    assert dataset.load(studies.get(workspace, "t")).texts["title"].tolist() == ["", ""]
