import json
from itertools import product

import pytest
from sqlalchemy import update

from cctk.schemes.scheme import ARMS
from cctk.services.annotation import checks, documents, doubtful, invites, joining, monitor, people
from cctk.services.study import setup, studies
from cctk.store.tables.annotation import enrolments
from tests.crowd import Person, answer, stored, text_of

CODES = {"finished": "FIN", "no_consent": "NOC", "no_work": "NOW", "stopped": "STOP"}
IDLE = 91


@pytest.fixture
def prolific(new_study):
    return lambda size, **changes: new_study(size, completion_codes=CODES, **changes)


def rate(person, count, **more):
    return person.send(*(answer(item, 0) for item in person.hand[:count]), **more)


def status(study, person):
    return people.table(study).set_index("annotator").at[person.name, "status"]


def assert_unpaid(study, person, way):
    assert person.way == way
    assert "FIN" not in json.dumps([person.reply, person.welcome()])
    assert person.arrival.query["PROLIFIC_PID"] not in people.to_approve(study)


def test_exclusion_is_not_finishing_and_inclusion_goes_on(prolific, join):
    person = join(study := prolific(30, cap=12), PROLIFIC_PID="p")
    rate(person, 4)
    people.set_excluded(study, person.name, True)
    rate(person, 1)
    assert_unpaid(study, person, "excluded")
    assert not person.reply["ending"]["can_go_on"]
    people.set_excluded(study, person.name, False)
    assert (status(study, person), people.to_approve(study)) == ("away", [])
    assert len(person.finish()) == 7
    assert people.to_approve(study) == ["p"]


@pytest.mark.parametrize(("count", "was"), [(1, "stopped"), (3, "finished")])
def test_inclusion_restores_an_ending(prolific, join, count, was):
    person = join(study := prolific(3))
    rate(person, count, stop=True)
    people.set_excluded(study, person.name, True)
    person.send()
    people.set_excluded(study, person.name, False)
    assert status(study, person) == was


def test_someone_who_stopped_does_not_finish_by_reloading(prolific, join):
    person = join(study := prolific(15, target=1), PROLIFIC_PID="p")
    first = person.hand[0]
    rate(person, 1, stop=True)
    other = join(study)
    person.send()
    assert_unpaid(study, person, "waiting")
    other.finish()
    person.send(answer(first, 2, later=1))
    assert_unpaid(study, person, "stopped")
    studies.set_state(study, "closed")
    person.send()
    assert_unpaid(study, person, "stopped")


def test_someone_who_walked_away_does_not_finish_by_reloading(prolific, join, clock):
    person = join(study := prolific(15, target=1), PROLIFIC_PID="p")
    rate(person, 1)
    clock.now += IDLE
    assert len(join(study).finish()) == 14
    person.send()
    assert_unpaid(study, person, "interrupted")


@pytest.mark.parametrize(
    "end", [lambda s: studies.set_state(s, "closed"), lambda s: setup.change(s, arms=("context",))]
)
def test_a_closed_study_or_dropped_arm_is_not_finishing(prolific, join, end):
    person = join(study := prolific(15), PROLIFIC_PID="p")
    end(study)
    assert rate(person, 1) == ["saved"]
    assert_unpaid(study, person, "interrupted")
    assert "1 interrupted" in people.unpaid_note(people.prolific_mapping(study))
    setup.change(studies.set_state(study, "open"), arms=ARMS)
    assert (len(person.finish()), person.way) == (14, "finished")


def test_last_answers_on_their_way_at_the_close_still_finish(prolific, join):
    person = join(study := prolific(3))
    studies.set_state(study, "closed")
    person.rate_hand()
    assert person.way == "finished"


def test_a_crowd_that_leaves_at_once_strands_nobody(workspace, prolific, clock):
    study = prolific(100, target=3, cap=50)
    link = invites.open_link(study).path
    worker = Person(workspace, link).join()
    for _ in range(40):
        Person(workspace, link).join()
    newcomer = Person(workspace, link).join()
    assert (len(worker.finish()), worker.way, newcomer.way) == (20, "waiting", "waiting")
    clock.now += 30
    assert worker.finish() == []
    clock.now += IDLE
    assert (len(worker.finish()), worker.way) == (30, "finished")
    assert len(newcomer.finish()) == 50


def test_leases_in_use_are_not_taken_and_idle_ones_leave_their_hand(prolific, join, clock):
    holder, waiter = join(study := prolific(12, target=1)), join(study)
    for _ in range(3):
        clock.now += 55
        waiter.send()
        assert waiter.way == "waiting"
        rate(holder, 1)
    clock.now += IDLE
    waiter.send()
    holder.send()
    assert (len(waiter.hand), len(holder.hand)) == (5, 4)


def test_checks_come_with_comments_that_are_taken_over(prolific, join, clock):
    join(study := prolific(20, target=1, gold_every=5))
    known = [checks.Check("gold", f"known {n}", "", "", {"no_context": [0]}) for n in range(9)]
    checks.add(study, known)
    clock.now += IDLE
    assert 4 <= sum("known" in text for text in join(study).finish()) <= 6


def test_someone_who_did_all_there_was_is_paid_without_coming_back(prolific, join):
    study = prolific(25, target=1)
    person, other = join(study, PROLIFIC_PID="p"), join(study)
    person.finish()
    assert_unpaid(study, person, "waiting")
    assert monitor.measure(study).arms["no_context"].waiting == 1
    other.finish()
    assert people.to_approve(study) == ["p"]
    setup.change(study, target=2)
    person.send(stop=True)
    assert person.reply["ending"]["code"] == "FIN"


def test_taking_back_a_rating_takes_back_the_finish(prolific, join):
    person = join(study := prolific(2), PROLIFIC_PID="p")
    last = person.hand[-1]
    person.rate_hand()
    person.send(answer(last, state="unanswered", later=1))
    assert people.to_approve(study) == []
    person.rate_hand()
    assert people.to_approve(study) == ["p"]


def test_someone_who_has_seen_nothing_moves_to_the_arm_with_work(workspace, prolific, join):
    study = prolific(2, target=1)
    holders = {arm: join(study, arm) for arm in ARMS}
    drawn = Person(workspace, invites.open_link(study).path).join()
    first_arm = drawn.arm
    fixed = join(study, first_arm)
    holders.pop(first_arm).finish()
    holders.popitem()[1].send(stop=True)
    assert (fixed.finish(), fixed.way) == ([], "no_work")
    drawn.send()
    assert drawn.arm != first_arm
    assert (len(drawn.hand[0]["blocks"]) > 1) == (drawn.arm == "context")
    assert len(drawn.finish()) == 2


def test_a_comment_that_many_skip_is_set_aside(workspace, prolific):
    study = prolific(2, target=2, arms=("context",))
    link, crowd = invites.open_link(study).path, []
    while (person := Person(workspace, link)).welcome()["step"] != "end":
        crowd.append(person.join())
        for item in person.hand:
            person.send(answer(item, 0, state="skipped" if "0" in text_of(item) else "rated"))
    progress = monitor.measure(study)
    assert (len(crowd), progress.arms["context"].more_annotators) == (5, 0)
    assert progress.finding == (
        "Complete: 1 of 2 comments. 1 comment is set aside, after 5 or more people skipped it."
    )
    assert monitor.set_aside(study).to_numpy().tolist() == [["context", "c0", "comment 0", 5, 2]]
    people.set_excluded(study, crowd[-1].name, True)
    assert Person(workspace, link).join().finish() == ["comment 0"]


def test_declining_changed_terms_is_recorded(workspace, prolific, join):
    study = prolific(6, target=1, cap=3)
    done, busy = join(study, PROLIFIC_PID="done"), join(study, PROLIFIC_PID="busy")
    done.finish()
    documents.save(study, {"consent": "New."})
    done.decline()
    busy.decline()
    assert [each.reply["ending"]["code"] for each in (done, busy)] == ["FIN", "NOC"]
    assert done.welcome()["ending"]["code"] == "FIN"
    assert people.table(study)["status"].tolist() == ["finished", "no_consent"]
    (stranger := Person(workspace, invites.open_link(study).path)).decline()
    assert (stranger.way, len(people.table(study))) == ("no_consent", 2)
    assert len(join(study).hand) == 3


def test_leases_from_a_clock_that_was_ahead_block_nothing(prolific, join, clock):
    clock.now += 86_400
    rate(early := join(study := prolific(4, target=1)), 1)
    clock.now -= 86_400
    figures = monitor.measure(study).arms["no_context"]
    assert (figures.working, figures.ratings_per_minute, status(study, early)) == (0, 0, "away")
    assert len(join(study).finish()) == 3


@pytest.mark.parametrize(("size", "cap"), [(200, 100), (70, 50)])
def test_the_fewest_people_finish_a_study_one_after_another(prolific, join, size, cap):
    study = prolific(size, cap=cap, arms=("no_context",))
    for _ in range(monitor.measure(study).arms["no_context"].more_annotators):
        join(study).finish()
    assert monitor.measure(study).complete == size


def test_enough_people_finish_a_study_together(prolific, join):
    study = prolific(60, cap=30, arms=("no_context",))
    progress = monitor.measure(study)
    assert "at least 10 more people, and up to about 14" in progress.finding
    crowd = [join(study) for _ in range(progress.arms["no_context"].enough_annotators)]
    for _, (pace, person) in product(range(20), enumerate(crowd, 2)):
        rate(person, pace)
    assert monitor.measure(study).complete == 60


def test_signing_out_of_the_open_link_gives_a_way_back(workspace, prolific):
    link = invites.open_link(study := prolific(3)).path
    rate(person := Person(workspace, link).join(), 1)
    [path] = joining.sign_out(workspace, person.browser)
    assert status(study, person) == "stopped"
    back = Person(workspace, path).join()
    assert (back.name, len(back.finish()), len(stored(study))) == (person.name, 2, 3)
    assert joining.sign_out(workspace, back.browser) == []
    known = Person(workspace, link, PROLIFIC_PID="p").join()
    assert joining.sign_out(workspace, known.browser) == []


def test_endings_of_the_first_release_are_listed_and_not_rewritten(prolific, join, clock, cli):
    study = prolific(6, target=1, cap=4)
    rate(cut_off := join(study, PROLIFIC_PID="cut"), 1, stop=True)
    (sent_away := join(study)).send(stop=True)
    for _ in range(2):  # One reaches the cap, and one does the rest.
        clock.now += 60
        join(study).finish()
    assert doubtful.table(study).empty
    with study.db.write() as tx:
        for count, outcome in ((0, "no_work"), (1, "finished")):
            theirs = (enrolments.c.outcome == "stopped") & (enrolments.c.rated_at_outcome == count)
            tx.execute(update(enrolments).where(theirs).values(outcome=outcome))
        tx.execute(update(enrolments).values(rated_at_outcome=None))
    cut_off.send()
    listed = cli("monitor", "study", "--doubtful", "--json").json()["doubtful"]
    assert [[*row.values()][:4] for row in listed] == [
        [cut_off.name, "finished", 1, 5],
        [sent_away.name, "no_work", 0, 5],
    ]
    approved = cli("prolific", "study")
    assert (approved.out, "2 people have a status" in approved.err) == ("cut\n", True)
