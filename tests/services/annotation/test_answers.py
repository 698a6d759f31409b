import pytest
from sqlalchemy import select

from cctk.errors import ForbiddenError
from cctk.services.annotation import people
from cctk.services.study import dataset, studies
from cctk.store.tables.ratings import replaced_ratings
from tests.crowd import answer, stored, text_of


def codes(study):
    return [code for _, _, code in stored(study)]


def history(study):
    with study.db.read() as tx:
        return list(tx.scalars(select(replaced_ratings.c.code).order_by(replaced_ratings.c.pk)))


def test_a_batch_sent_twice_is_stored_once(new_study, join):
    person = join(study := new_study())
    item = person.hand[0]
    batch = [answer(item, 1), answer(item, state="unanswered", later=1), answer(item, 3, later=2)]
    assert person.send(*batch) == person.send(*batch) == ["saved"] * 3
    assert stored(study) == [(person.name, text_of(item), 3)]
    assert history(study) == [1]


def test_of_two_tabs_the_first_answer_stands(new_study, join):
    person = join(study := new_study())
    item = person.hand[0]
    assert person.send(answer(item, 2), answer(item, 0)) == ["saved", "superseded"]
    assert person.send(answer(item, 3, later=1)) == ["saved"]
    assert person.send(answer(item, 0)) == ["superseded"]
    assert codes(study) == [3]


def test_a_correction_keeps_its_history_and_changes_the_version(new_study, join):
    person = join(study := new_study())
    first, second = person.hand[:2]
    person.send(answer(first, 2), answer(second, 1))
    before = dataset.version(study)
    person.send(answer(first, 0, later=1), recent=True)
    assert (codes(study), history(study)) == ([0, 1], [2])
    assert dataset.version(study) != before
    assert {item["id"]: item["code"] for item in person.reply["recent"]} == {
        first["id"]: 0,
        second["id"]: 1,
    }


def test_an_undo_removes_the_rating_and_keeps_the_place(new_study, join):
    person = join(study := new_study(1, target=1))
    item = person.hand[0]
    person.send(answer(item, 2), answer(item, state="unanswered", later=1))
    assert (codes(study), history(study)) == ([], [2])
    assert [each["id"] for each in person.hand] == [item["id"]]
    assert join(study).way == "waiting"


@pytest.mark.parametrize(
    "wrong",
    [{"item": 99}, {"item": 10**30}, {"item": "1"}, {"code": 4}, {"code": True}, {"state": []}],
)
def test_a_wrong_answer_is_refused_and_the_rest_are_kept(new_study, join, wrong):
    person = join(study := new_study())
    first, second = person.hand[:2]
    results = person.send(answer(first, 1) | wrong, "junk", answer(second, 2, seconds=float("nan")))
    assert results == ["refused", "refused", "saved"]
    assert codes(study) == [2]


def test_nobody_answers_under_anothers_name(new_study, join):
    study = new_study()
    person, other = join(study), join(study)
    person.name = other.name
    with pytest.raises(ForbiddenError):
        person.rate_hand()
    assert stored(study) == []


@pytest.mark.parametrize(("state", "way"), [("paused", "paused"), ("closed", "interrupted")])
def test_ratings_on_their_way_survive_a_pause_or_close(new_study, join, state, way):
    person = join(study := new_study())
    item = person.hand[0]
    studies.set_state(study, state)
    assert person.send(answer(item, 2)) == ["saved"]
    assert (person.hand, person.way) == ([], way)
    assert person.send(answer(item, 0, later=1)) == ["refused" if state == "closed" else "saved"]
    studies.set_state(study, "open")
    assert len(person.finish()) == 2


def test_stopping_keeps_the_work_and_frees_the_rest(new_study, join):
    person = join(study := new_study(3, target=1))
    person.send(answer(person.hand[0], 2), stop=True)
    assert person.way == "stopped"
    assert len(join(study).finish()) == 2
    assert codes(study) == [2, 0, 0]


def test_exclusion_reopens_comments_and_can_be_undone(new_study, join):
    person = join(study := new_study(3, target=1))
    person.send(answer(person.hand[0], 3))
    people.set_excluded(study, person.name, True)
    assert person.finish() == []
    assert len(dataset.load(study).all_ratings) == 0
    assert len(join(study).hand) == 3
    people.set_excluded(study, person.name, False)
    assert dataset.load(study).all_ratings["code"].tolist() == [3]
