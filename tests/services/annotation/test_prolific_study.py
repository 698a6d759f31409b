"""A Prolific study through any history, checked against a plain record of who answered what."""

from collections import Counter
from itertools import count

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cctk.schemes.scheme import ARMS
from cctk.services.annotation import desk, documents, invites, people
from cctk.services.study import dataset, setup, studies
from tests.crowd import Person, answer, text_of

CODES = {way: way.upper() for way in setup.COMPLETIONS}
SENT_AWAY = ("no_work", "interrupted")
SKIP_LIMIT = 5

anyone = st.integers(0, 7)
targets = st.integers(1, 3)
caps = st.sampled_from([0, 2, 4])
arm_choices = st.sampled_from([ARMS, ARMS[:1], ARMS[1:]])


class Participant(Person):
    def __init__(self, workspace, link, pid):
        super().__init__(workspace, link, PROLIFIC_PID=pid)
        self.pid = pid
        self.answers = {}
        """`rated` or `skipped`, by text."""
        self.is_excluded = self.has_finished = self.has_stopped = self.was_handed = False
        self.own_arm = None

    @property
    def rated(self):
        return Counter(self.answers.values())["rated"]


class ProlificStudy(RuleBasedStateMachine):
    def __init__(self, workspace, new_study, clock, name, seen):
        super().__init__()
        self.workspace, self.new_study, self.clock, self.name = workspace, new_study, clock, name
        self.seen, self.numbers = seen, count()
        self.crowd, self.present, self.study = [], [], None

    @initialize(size=st.integers(1, 6), places=targets, cap=caps, at_once=st.integers(1, 6))
    def launch(self, size, places, cap, at_once):
        desk.chance.seed(0)
        self.texts = [f"comment {n}" for n in range(size)]
        self.study = self.new_study(size, self.name, target=places, cap=cap, completion_codes=CODES)
        self.link = invites.open_link(self.study).path
        for _ in range(at_once):
            self.join()

    # What the record says

    def lacking(self, arm):
        """The comments that lack ratings, whoever holds them, less those set aside."""
        counted = [p for p in self.crowd if p.own_arm == arm and not p.is_excluded]
        given = Counter(pair for person in counted for pair in person.answers.items())
        return {
            text
            for text in self.texts
            if given[text, "rated"] < self.study.target and given[text, "skipped"] < SKIP_LIMIT
        }

    def work_for(self, person):
        if 0 < setup.of(self.study).cap <= person.rated:
            return set()
        return self.lacking(person.own_arm) - set(person.answers)

    def work_for_a_newcomer(self):
        return any(self.lacking(arm) for arm in setup.of(self.study).arms)

    def is_running_for(self, person):
        return self.study.state == "open" and person.own_arm in setup.of(self.study).arms

    # What people do

    def pick(self, number):
        return self.present[number % len(self.present)]

    def send(self, person, *answers, **more):
        texts = {item["id"]: text_of(item) for item in person.reply.get("items", ())}
        rated_before, cap = person.rated, setup.of(self.study).cap
        for given, result in zip(answers, person.send(*answers, **more), strict=True):
            is_past_cap = given["state"] == "rated" and 0 < cap <= person.rated
            assert result == ("refused" if is_past_cap else "saved")
            if not is_past_cap:
                person.answers[texts[given["item"]]] = given["state"]
        assert person.reply["rated"] == person.rated >= rated_before
        self.check_screen(person)

    def check_screen(self, person):
        person.own_arm = person.arm
        self.seen[person.way] += 1
        self.note_who_finished()
        is_paid = person.has_finished and not person.is_excluded
        if person.way == "finished":
            assert is_paid
        elif person.way and is_paid:
            raise AssertionError(f"someone who has finished was shown {person.way}")
        if person.way in CODES:
            assert person.reply["ending"]["code"] == CODES[person.way]
        assert (person.way == "excluded") == person.is_excluded
        if person.way in SENT_AWAY and self.is_running_for(person):
            assert not self.work_for(person)
        if person.way == "no_work" and self.study.state == "open" and not person.was_handed:
            assert not self.work_for_a_newcomer()
        if person.way == "waiting":
            assert self.work_for(person)
        if person.hand:
            person.has_stopped, person.was_handed = False, True

    @rule()
    def join(self):
        self.arrive()

    def arrive(self):
        person = Participant(self.workspace, self.link, f"{self.name}-{next(self.numbers)}")
        if person.welcome()["step"] == "end":
            assert self.study.state != "open" or not self.work_for_a_newcomer()
            return None
        self.crowd.append(person.join())
        self.present.append(person)
        self.check_screen(person)
        return person

    @precondition(lambda self: self.present)
    @rule(who=anyone, states=st.lists(st.sampled_from(["rated", "rated", "skipped"]), min_size=1))
    def answer_some(self, who, states):
        """Their hand may have gone to others meanwhile."""
        person = self.pick(who)
        pairs = list(zip(person.hand, states, strict=False))
        self.send(person, *(answer(item, 0, state=state) for item, state in pairs))

    @precondition(lambda self: self.present)
    @rule(who=anyone)
    def rate_all_in_hand(self, who):
        person = self.pick(who)
        held = person.hand
        self.send(person, *(answer(item, 0) for item in held))
        was_at_work = held and not person.is_excluded
        if was_at_work and self.is_running_for(person) and not self.work_for(person):
            assert person.has_finished or not person.rated

    @precondition(lambda self: self.present)
    @rule(who=anyone)
    def leave(self, who):
        self.present.remove(self.pick(who))

    @precondition(lambda self: self.crowd)
    @rule(who=anyone)
    def come_back(self, who):
        """By the link, agreeing to the terms as they are now."""
        person = self.crowd[who % len(self.crowd)]
        self.check_screen(person.join())
        if person not in self.present:
            self.present.append(person)

    @precondition(lambda self: self.present)
    @rule(who=anyone)
    def stop(self, who):
        self.send(person := self.pick(who), stop=True)
        person.has_stopped = person.way == "stopped"

    @precondition(lambda self: self.present)
    @rule(who=anyone)
    def decline(self, who):
        (person := self.pick(who)).decline()
        self.check_screen(person)
        person.has_stopped = person.way == "no_consent"

    @rule(seconds=st.sampled_from([20, 100, 700]))
    def let_time_pass(self, seconds):
        self.clock.now += seconds

    # What the researcher does

    @rule(state=st.sampled_from(["paused", "closed", "open"]))
    def set_state(self, state):
        self.study = studies.set_state(self.study, state)

    @precondition(lambda self: self.present)
    @rule(who=anyone, state=st.sampled_from(["paused", "closed"]))
    def interrupt_briefly(self, who, state):
        self.set_state(state)
        self.answer_some(who, ["rated"])
        self.set_state("open")

    @precondition(lambda self: self.crowd)
    @rule(who=anyone)
    def exclude_or_include(self, who):
        person = self.crowd[who % len(self.crowd)]
        person.is_excluded = not person.is_excluded
        people.set_excluded(self.study, person.name, person.is_excluded)

    @rule()
    def change_terms(self):
        documents.save(self.study, {"consent": f"Version {next(self.numbers)}."})

    @rule(
        change=st.fixed_dictionaries(
            {}, optional={"target": targets, "cap": caps, "arms": arm_choices}
        )
    )
    def change_settings(self, change):
        self.study = setup.change(self.study, **change)

    # What must hold

    @invariant()
    def note_who_finished(self):
        approved = set(people.to_approve(self.study))
        for person in self.crowd:
            if person.pid in approved and not person.has_finished:
                assert person.rated
                assert not self.work_for(person)
                assert not person.has_stopped or 0 < setup.of(self.study).cap <= person.rated
                person.has_finished = True
            assert (person.pid in approved) == (person.has_finished and not person.is_excluded)

    def teardown(self):
        """Everyone leaves, and newcomers must fill the study without waiting out a lease."""
        if self.study is None:
            return
        self.set_state("open")
        self.clock.now += 100
        while person := self.arrive():
            assert person.hand
            while person.hand:
                self.send(person, *(answer(item, 0) for item in person.hand))
            assert person.way == "finished"
        counts = dataset.load(self.study).counts
        for arm in setup.of(self.study).arms:
            in_arm = [p for p in self.crowd if p.own_arm == arm and not p.is_excluded]
            for text, ratings in zip(self.texts, counts[arm].sum(axis=1), strict=True):
                skips = sum(person.answers.get(text) == "skipped" for person in in_arm)
                assert ratings == self.study.target or skips >= SKIP_LIMIT


@pytest.mark.sqlite_only
def test_any_history_pays_those_who_did_the_work_and_fills_the_study(workspace, new_study, clock):
    names, seen = count(), Counter()

    @seed(0)
    def machine():
        return ProlificStudy(workspace, new_study, clock, f"study-{next(names)}", seen)

    chosen = settings(
        max_examples=15,
        stateful_step_count=30,
        deadline=None,
        database=None,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(machine, settings=chosen)
    assert set(seen) >= {*CODES, "waiting", "paused", "excluded"} - {"screened_out"}
