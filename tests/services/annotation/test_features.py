"""What the card is sent and may send under a scheme with threads and features."""

import pytest

from cctk.services.annotation import invites, preview
from cctk.services.annotation.answers import Answer
from cctk.services.annotation.work import Batch
from cctk.services.study import dataset, setup, studies
from cctk.services.transfer import imports
from tests import threads_corpus
from tests.crowd import Person, answer
from tests.threads_corpus import ROWS


@pytest.fixture
def study(workspace, tmp_path):
    scheme, _ = threads_corpus.write_five_codes(tmp_path)
    path = threads_corpus.write(tmp_path / "comments.csv", labelled=False)
    imports.import_files(workspace, "ton", [path], imports.ImportOptions(scheme=str(scheme)))
    return studies.get(workspace, "ton")


def deepest(study, arm):
    blocks = preview.exchange(study, arm, Batch(preview.NAME))["items"][4]["blocks"]
    return [block.get("folded") or block["text"] for block in blocks]


def test_only_the_context_arm_of_a_whole_thread_study_gets_the_ancestors(study):
    root, second, third, parent, comment = (ROWS[at][3] for at in (1, 2, 0, 3, 4))
    assert deepest(study, "context") == [parent, comment]
    study = setup.change(study, whole_thread=True)
    assert deepest(study, "context") == [[root, second], third, parent, comment]
    assert deepest(study, "no_context") == [comment]


def test_every_code_has_a_key_whatever_its_number(study):
    codes = preview.welcome(study, "context")["terms"]["codes"]
    assert {code["key"]: code["code"] for code in codes} == {
        "1": -2,
        "2": -1,
        "3": 1,
        "4": 10,
        "5": 20,
    }


@pytest.mark.parametrize("features", ["ironie", [1], [["ironie"]], {"ironie": True}])
def test_features_must_be_a_list_of_names(features):
    sent = {"item": 1, "revision": 0, "state": "rated", "code": 1}
    assert Answer.from_json(sent | {"features": ["ironie"]}).features == {"ironie"}
    assert Answer.from_json(sent | {"features": features}) is None


def test_features_are_stored_once_and_only_if_the_scheme_has_them(study):
    person = Person(study.workspace, invites.personal(study, 1, "context")[0].path).join()
    sent = answer(person.hand[0], 10)
    assert person.send(sent | {"features": ["sarcasm"]}) == ["refused"]
    for _ in range(2):
        assert person.send(sent | {"features": ["ironie"]}) == ["saved"]
    assert person.send(sent | {"features": []}) == ["superseded"]
    assert dataset.load(study).marks("context").to_numpy().tolist() == [[1, 0]]
