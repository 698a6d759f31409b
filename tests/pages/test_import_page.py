"""The Import page's conversation. Uploads are put in place as the uploader would put them."""

import html
import io

import pytest

from cctk.services.annotation import people
from cctk.services.study import dataset, studies
from cctk.services.transfer import import_drafts, import_history, imports
from cctk.worker.runner import run_here
from tests.factories import shared_file
from tests.formats.reading import saved

IN_CONTEXT, ORDER = "Yes, with its context", "Its values, from the least toxic to the most"
RATINGS = "id,text,arm,annotator,code\na,first,context,ann,2\nb,second,context,ann,0\n"


class Conversation:
    def __init__(self, workspace, open_page, files):
        self._workspace, self._open = workspace, open_page
        draft = import_drafts.start(
            workspace, [(name, io.BytesIO(data)) for name, data in files.items()]
        )
        self.name = import_drafts.choose_study(draft, "s").name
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
        run_here(
            self._workspace,
            [import_drafts.importing(self._workspace, self.name).pk],
            lambda _: None,
        )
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


def test_a_value_is_recoded_by_hand(upload):
    talk = upload(RATINGS.replace(",2", ",awful"))
    talk.box("text_area", "Recode, one value a line").set_value("awful=3")
    talk.click("Save")
    assert talk.finish().all_ratings["code"].tolist() == [3, 0]


def test_files_that_have_vanished_are_said_to_be_gone(upload, workspace):
    talk = upload(RATINGS)
    import_drafts.discard(workspace, import_drafts.find(workspace, talk.name))
    talk.click("Import")
    assert import_drafts.GONE in talk.words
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


def test_words_are_put_in_order_as_a_scale(upload):
    rows = ["a,x,ann,mild", "a,x,bo,calm", "b,y,ann,harsh", "b,y,bo,harsh", "b,y,cy,skip"]
    talk = upload("\n".join(["id,text,annotator,rating", *rows]))
    talk.click(IN_CONTEXT)
    talk.set("multiselect", ORDER, ["calm", "mild", "harsh"])
    assert 'Left out, as no rating: "skip" (1)' in talk.words
    talk.set("radio", "Toxic starts at", "harsh")
    talk.click("Use this scale")
    assert talk.page.dataframe[0].value.to_numpy().tolist() == [
        ["calm", "calm (not toxic)", 1],
        ["mild", "mild (not toxic)", 1],
        ["harsh", "harsh (toxic)", 2],
        ["skip", "no rating", 1],
    ]
    labels = talk.finish().labels
    assert labels[["score_context", "label_context"]].to_numpy().tolist() == [[0.25, 0], [1, 1]]


def test_a_sheet_that_gains_a_person_does_not_count_the_first_twice(upload):
    for sheet in ("text,ann\nx,0\ny,2\n", "text,ann,bo\nx,0,0\ny,2,3\n"):
        talk = upload(sheet)
        for person in sheet.split()[0].split(",")[1:]:
            talk.set("selectbox", person, "code:context")
        data = talk.finish()
    assert (data.annotators["name"].tolist(), len(data.all_ratings)) == (["ann", "bo"], 4)


# The files, a phrase of the right reading, and the ratings and labels that result.
SHARED = [
    ("argilla_status.jsonl", None, 4, [1, 0]),
    ("aspects.csv", '"toxic" is each comment', 0, [0, 1, 0]),
    ("context_column.jsonl", "holds each comment's parent", 0, []),
    ("forms.csv", "Each row is a person", 9, [0, 1, 0]),
    ("fraction_and_count.csv", "toxicity_annotator_count", 19, [0, 1, 0]),
    ("hatexplain_shape.json", '"offensive" is toxic', 9, [0, 1, 0]),
    ("headerless_ragged.tsv", "There is no header", 0, None),
    ("ids_only.csv", "withheld", 4, [0, 0]),
    ("join_comments.csv join_ratings.csv", "given elsewhere", 6, [0, 1, 0]),
    ("lewidi_2023.json", "1 is toxic and 0 is not", 9, [0, 1, 0]),
    ("likert_1_to_3.csv", "toxic from 3 up", 9, [0, 1, 0]),
    ("likert_1_to_5.csv", "toxic from 3 up", 9, [0, 1, 0]),
    ("long_unknown_headers.csv", '"offensiveness"', 9, [0, 1, 0]),
    ("ls_own_install_ann.csv ls_own_install_bo.csv", "its own annotator", 6, [0, 1, 0]),
    ("ls_two_questions.json", "answer.toxicity", None, [0, 1]),
    ("majority_short.csv", "label_3", 9, [0, 1, 0]),
    ("mturk_many_per_hit.csv", None, 4, [0, 1]),
    ("mturk_radio.csv", '"fine" is non-toxic', 4, [0, 1]),
    ("one_hot.csv", "marked in one of", 4, [0, 1]),
    ("prodigy.jsonl", None, 6, [0, 1, 0]),
    ("ratings_by_name_listed.json", None, 6, [0, 1, 0]),
    ("sheet_ann.csv sheet_bo.csv", "its own annotator", 6, [0, 1, 0]),
    ("two_texts.csv", '"message" holds', 0, []),
    ("upvotes.csv", "no ratings", 0, []),
    ("vote_counts.csv", '"unsure"', 9, [0, 1, 0]),
    ("within_subject.csv", "both arms", 8, [1, 1]),
]


def shared(workspace, open_page, names):
    files = {name: shared_file(f"../files/{name}").read_bytes() for name in names.split()}
    return Conversation(workspace, open_page, files)


@pytest.mark.parametrize(
    ("names", "phrase", "ratings", "labels"), SHARED, ids=lambda x: str(x)[:16]
)
def test_an_awkward_file_needs_its_arm_and_one_of_the_first_readings(
    workspace, open_page, names, phrase, ratings, labels
):
    talk = shared(workspace, open_page, names)
    if talk.buttons(IN_CONTEXT):
        talk.click(IN_CONTEXT)
    if offered := talk.buttons("Read it so"):
        says = [html.unescape(each.proto.body) for each in talk.page.get("html")][-len(offered) :]
        fitting = [number for number, said in enumerate(says[:3]) if phrase in said]
        assert fitting, says
        talk.click("Read it so", fitting[0])
    data = talk.finish()
    assert ratings in (None, len(data.all_ratings))
    assert labels in (None, data.labels["label_context"].dropna().tolist())
    if "context_column" in names:
        assert data.texts["parent"].all()
    if "two_texts" in names:
        assert "checked by me" not in data.texts["text"].tolist()


def test_an_unknown_encoding_is_named_on_the_page(workspace, open_page):
    content = "text\ncafé – “naïve” Ångström\n".encode("mac_roman")
    talk = Conversation(workspace, open_page, {"old.csv": content})
    assert "name its encoding" in talk.words
    talk.set("selectbox", "Encoding", "mac_roman")
    assert talk.finish().texts["text"].tolist() == ["café – “naïve” Ångström"]
