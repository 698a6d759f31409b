"""The pages on studies whose scheme is not the default one."""

import html

import pytest

from cctk.services.study import dataset, studies
from cctk.services.transfer import imports
from cctk.services.transfer.imports import ImportOptions
from tests import threads_corpus
from tests.factories import make_study

PAGES = (
    "home import_data study_setup invite monitor adjudicate dataset agreement switches features "
    "annotators paradox report export_data"
)


def words(page):
    parts = [element.proto.body for element in page.get("html")]
    return html.unescape(" ".join([*parts, *(note.value for note in [*page.info, *page.caption])]))


@pytest.fixture
def five_codes(workspace, tmp_path):
    scheme, ratings = threads_corpus.write_five_codes(tmp_path)
    imports.import_files(workspace, "ton", [ratings], ImportOptions(scheme=str(scheme)))
    return studies.get(workspace, "ton")


@pytest.fixture
def detoxis(workspace, tmp_path):
    path = threads_corpus.write(tmp_path / "train.csv")
    imports.import_files(workspace, "news", [path], ImportOptions(scheme="detoxis"))


@pytest.mark.parametrize(
    ("study", "toxic"), [("five_codes", "1 of 4 (25.0%) is"), ("detoxis", "4 of 8 (50.0%) are")]
)
def test_every_page_follows_the_scheme(request, open_page, study, toxic):
    request.getfixturevalue(study)
    pages = {name: open_page(name) for name in PAGES.split()}
    assert not [name for name, page in pages.items() if page.error]
    assert f"With context, {toxic} toxic" in words(pages["dataset"])
    assert "Features are known for" in words(pages["features"])
    assert not [name for name, page in pages.items() if "unsure" in words(page)]


def test_recording_moves_on_to_the_next_disagreement(five_codes, open_page):
    page = open_page("adjudicate")
    assert [radio.value for radio in page.radio] == [1, 20, -1]
    page.radio[0].set_value(10)
    page.button[0].click().run()
    assert [radio.value for radio in page.radio] == [20, -1]
    data = dataset.load(five_codes)
    assert data.labels["label_context"].tolist() == [0, 1, 1, 0]
    assert data.features("context").iloc[1].tolist() == [1, 0]


def test_the_default_scheme_is_adjudicated_arm_by_arm(workspace, open_page):
    make_study(workspace, [[0, 2], [0, 2]], [[0, 3], [0, 0]])
    page = open_page("adjudicate")
    assert "differ on 1 of 2" in words(page)
    assert "parent 0" in words(page)
    page.selectbox[0].set_value("no_context").run()
    assert "differ on 2 of 2" in words(page)
    assert "parent 0" not in words(page)


def test_comments_that_stand_alone_are_adjudicated_by_the_page(workspace, open_page):
    make_study(workspace, [[0, 2]] * 9, [[0, 3]] * 9)
    page = open_page("adjudicate")
    assert (page.selectbox[2].value, len(page.radio)) == ("", 8)
    assert len(page.selectbox[2].set_value("thread").run().radio) == 1
