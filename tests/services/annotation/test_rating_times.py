"""Each rating's time and order, on both databases."""

import cctk
from cctk.services.annotation import invites
from cctk.services.study import setup
from tests.crowd import Person, answer
from tests.factories import make_study


def test_ratings_on_the_card_have_their_time_and_order(workspace):
    study = make_study(workspace, [[0]] * 3)
    setup.change(study, target=3)
    person = Person(workspace, invites.personal(study, 1, "context")[0].path).join()
    hand = person.hand[::-1]
    person.send(*(answer(item, 0, seconds=2.5 + at) for at, item in enumerate(hand)))
    found = cctk.ratings("study")
    timings = cctk.agreement(found)._asked.selected.data.timings
    assert timings["seconds"].tolist() == [2.5, 3.5, 4.5]
    found = found.set_index("arm")
    assert found.loc["no_context", ["rating_seconds", "rating_order"]].isna().all(axis=None)
    theirs = found.loc["context"].sort_values("rating_order")
    assert theirs["rating_order"].tolist() == [1, 2, 3]
    assert theirs["rating_seconds"].tolist() == [2.5, 3.5, 4.5]
