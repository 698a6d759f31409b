"""The Import page's conversation. Uploads are put in place as the uploader would put them."""

import io

import pytest

from cctk.services import dataset, import_history, imports, studies
from cctk.services import import_drafts as drafts
from cctk.services.annotation import people
from cctk.worker.runner import run_here
from tests.formats.reading import saved

RATINGS = "id,text,arm,annotator,code\na,first,context,ann,2\nb,second,context,ann,0\n"


class Conversation:
    def __init__(self, workspace, open_page, files):
        self._workspace, self._open = workspace, open_page
        draft = drafts.start(workspace, [(name, io.BytesIO(data)) for name, data in files.items()])
        self.name = drafts.choose_study(draft, "s").name
        self.reload()

    def reload(self):
        self.page = self._open("import_data", upload=self.name)

    @property
    def words(self):
        kinds = ("markdown", "caption", "error", "warning", "info")
        said = [each.value for kind in kinds for each in self.page.get(kind)]
        said += [each.proto.body for each in self.page.get("html")]
        return "\n".join(said).replace("\\", "").replace("\u2060", "")

    def buttons(self, label):
        return [each for each in self.page.button if each.label.replace("\\", "") == label]

    def click(self, label, number=0):
        self._check(self.buttons(label)[number].click().run())

    def box(self, kind, label):
        return next(each for each in self.page.get(kind) if each.label.replace("\\", "") == label)

    def set(self, kind, label, value):
        self._check(self.box(kind, label).set_value(value).run())

    def work(self):
        run_here(self._workspace, [drafts.importing(self._workspace, self.name).pk], lambda _: None)
        self._check(self.page.run())

    def finish(self):
        self.click("Import")
        self.work()
        return dataset.load(studies.get(self._workspace, "s"))

    def _check(self, page):
        assert not page.exception, page.exception
        assert "--" not in self.words


@pytest.fixture
def upload(workspace, open_page):
    def start(content="", **files):
        files = {f"{name}.csv": text.encode() for name, text in (files or {"a": content}).items()}
        return Conversation(workspace, open_page, files)

    return start


def test_a_running_import_and_its_result_outlast_a_reload(upload):
    talk = upload(RATINGS)
    assert "2 ratings by 1 person, 1 a comment. Toxic: 1 of 2 comments (50.0%)" in talk.words
    talk.click("Import")
    talk.reload()
    assert "The import goes on" in talk.words
    talk.work()
    talk.reload()
    assert "Added 2 comments, 2 ratings and 1 annotator" in talk.words


def test_a_study_that_changes_before_the_click_is_left_alone(upload, workspace, tmp_path):
    talk = upload(RATINGS)
    imports.import_files(workspace, "s", [saved(tmp_path, "id,text\nz,another study's\n")])
    talk.click("Import")
    talk.work()
    assert len(dataset.load(studies.get(workspace, "s")).comments) == 1
    talk.reload()
    assert "The study changed elsewhere" in talk.words
    assert "With this import the study has 3 comments" in talk.words
    assert len(talk.finish().comments) == 3


def test_a_second_column_of_ratings_joins_the_first(upload):
    talk = upload("text,p,q\nfirst,2,3\nsecond,0,\n")
    talk.set("selectbox", "p", "code:no_context")
    talk.set("selectbox", "q", "code:no_context")
    data = talk.finish()
    assert len(data.ratings("no_context")) == 3


def test_a_role_that_moves_says_from_where_and_can_be_taken_back(upload):
    talk = upload("text,other\nfirst,1st\n")
    talk.set("selectbox", "other", "text")
    assert '"other": text, in place of "text"' in talk.words
    talk.click("Take back the last answer")
    assert talk.finish().texts["text"].tolist() == ["first"]


def test_files_that_have_vanished_are_said_to_be_gone(upload, workspace):
    talk = upload(RATINGS)
    drafts.discard(workspace, drafts.find(workspace, talk.name))
    talk.click("Import")
    assert drafts.GONE in talk.words
    assert studies.all_studies(workspace) == []


def test_undoing_acts_only_on_the_consequences_that_were_shown(upload, workspace):
    talk = upload(RATINGS)
    study = talk.finish().study
    (number,) = import_history.table(study)["import"]
    talk.set("selectbox", "Undo an import", number)
    assert "This removes 2 comments, 2 ratings and 1 annotator" in talk.words
    people.set_excluded(study, "ann", True)
    talk.click(f"Undo import {number}")
    assert "changed elsewhere" in talk.words
    assert "you lose 1 exclusion" in talk.words
    talk.click(f"Undo import {number}")
    assert studies.all_studies(workspace) == []
    assert "Added" not in talk.words
