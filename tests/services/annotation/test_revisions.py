"""Answers that were queued on one device while another went on, and answers at the cap."""

import pytest
from sqlalchemy import select

from cctk.services.annotation import people
from cctk.store.tables.ratings import ratings
from tests.crowd import answer, stored


def codes(study):
    return [code for _, _, code in stored(study)]


def undo(item, later):
    return answer(item, state="unanswered", later=later)


@pytest.mark.parametrize("offline_code", [0, 3])
def test_corrections_fall_with_the_answer_that_they_correct(new_study, join, offline_code):
    person = join(study := new_study())
    x, y, z = person.hand
    person.send(answer(x, 3, seconds=2.5), answer(y, 3, seconds=1.25))
    queued = [answer(x, offline_code, seconds=4.0), undo(x, 1), answer(x, 1, later=2)]
    queued += [answer(y, offline_code, seconds=3.0), undo(y, 1), answer(z, 2)]
    assert person.send(*queued) == person.send(*queued) == ["superseded"] * 5 + ["saved"]
    assert codes(study) == [3, 3, 2]


@pytest.mark.parametrize("arrived", [1, 2, 3])
def test_a_batch_that_grew_while_its_acknowledgement_was_lost_is_stored(new_study, join, arrived):
    person = join(study := new_study())
    item = person.hand[0]
    queued = [answer(item, 0, seconds=1.001), undo(item, 1)]
    queued += [answer(item, state="skipped", later=2, note=" why "), answer(item, 2, later=3)]
    person.send(*queued[:arrived])
    assert person.send(*queued) == ["saved"] * 4
    assert codes(study) == [2]


def test_an_undo_of_a_refused_correction_deletes_nothing(new_study, join):
    person = join(study := new_study())
    item = person.hand[0]
    person.send(answer(item, 1))
    assert person.send(answer(item, 99, later=1)) == person.send(undo(item, 2)) == ["refused"]
    assert codes(study) == [1]


def test_a_note_that_another_tab_forestalled_is_not_called_saved(new_study, join):
    person = join(new_study())
    item = person.hand[0]
    assert person.send(answer(item, 1)) == person.send(answer(item, 1, note="")) == ["saved"]
    assert person.send(answer(item, 1, note="Unsure")) == ["superseded"]


def test_nobody_rates_past_the_cap(new_study, join):
    person = join(study := new_study(5, cap=2))
    skipped, first = person.hand
    person.send(answer(skipped, state="skipped", note="why"), answer(first, 0))
    person.finish()
    assert person.send(answer(skipped, 3, later=1)) == ["refused"]
    assert person.send(answer(first, 1, later=1)) == ["saved"]
    assert (codes(study), people.skips(study)["note"].tolist()) == ([1, 0], ["why"])


def test_an_answer_to_another_text_than_the_lease_holds_is_refused(new_study, join):
    person = join(study := new_study())
    first, second = person.hand[:2]
    assert person.send(answer(first, 1, seal=second["seal"])) == ["refused"]
    assert person.send(answer(first, 2, seal=first["seal"])) == ["saved"]
    assert codes(study) == [2]


def test_a_new_note_keeps_the_time_that_the_rating_took(new_study, join):
    person = join(study := new_study())
    item = person.hand[0]
    person.send(answer(item, 1, seconds=7.5), answer(item, 1, later=1, note="Unsure"))
    with study.db.read() as tx:
        assert tx.execute(select(ratings.c.seconds, ratings.c.note)).one() == (7.5, "Unsure")
