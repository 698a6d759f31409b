import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from sqlalchemy import delete, select, update

from cctk.schemes.scheme import ARMS
from cctk.services.annotation import checks, desk, invites, monitor, people
from cctk.services.annotation.checks import Check
from cctk.services.study import dataset, setup, studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.workspace import Workspace
from cctk.store.tables.annotation import leases, needs_bases
from cctk.store.tables.studies import comments
from tests.crowd import Person, answer, stored, text_of
from tests.factories import make_study


def counts(study):
    data = dataset.load(studies.get(study.workspace, study.name))
    return {arm: data.counts[arm].sum(axis=1).tolist() for arm in ARMS}


def places_filled(study):
    """In the groups design these are the ratings that count."""
    if not setup.of(study).has_blocks:
        return {arm: sum(each) for arm, each in counts(study).items()}
    with study.db.write() as tx:
        tx.execute(delete(needs_bases))  # The needs are derived anew.
    return {arm: each.ratings for arm, each in monitor.measure(study).arms.items()}


def live_leases(study, now):
    query = select(leases.c.arm, comments.c.text).join(comments).where(leases.c.expires_at > now)
    with study.db.read() as tx:
        return Counter(map(tuple, tx.execute(query)))


def assert_blind(person):
    """They met nothing twice, and nothing alone whose parent, title or thread they were shown."""
    items = [[block["text"] for block in blocks] for blocks in person.shown.values()]
    assert len({texts[-1] for texts in items}) == len(items)
    alone = {texts[0] for texts in items if len(texts) == 1}
    in_context = {text for texts in items if len(texts) > 1 for text in texts}
    assert not {thread_of(text) for text in alone} & {thread_of(text) for text in in_context}


def thread_of(text):
    """Every text ends in a number. Comments 0 to 2 are one thread, and 3 to 5 the next."""
    return int(text.split()[-1]) // 3


@pytest.mark.parametrize(
    ("design", "seed"), [*product(["groups"], range(6)), *product(["counterbalanced"], range(4))]
)
def test_any_history_ends_with_exactly_the_target(workspace, clock, seed, design):
    """Joins, drop-outs, skips, undos, expiry, late ratings and exclusions, in a random order."""
    chance, size, target = random.Random(seed), 25, 1 + seed % 3
    desk.chance.seed(seed)
    texts = [f"comment {n}" for n in range(size)]
    parents = [texts[n - 1] if n % 3 else f"parent {n}" for n in range(size)]
    study = make_study(workspace, texts=texts, parents=parents)
    with study.db.write() as tx:
        for n in (n for n in range(size) if n % 3):
            above = select(comments.c.pk).where(comments.c.comment_id == f"c{n - 1}")
            reply = update(comments).where(comments.c.comment_id == f"c{n}")
            tx.execute(reply.values(parent_pk=tx.scalar(above)))
    study = setup.change(study, target=target, cap=[0, 9][seed % 2], design=design, gold_every=4)
    if design == "counterbalanced":
        right = dict.fromkeys(ARMS, range(4))
        copied = [("gold", 4), ("gold", 11), ("qualification", 20)]
        added = [Check(kind, texts[n], parents[n], f"title {n}", right) for kind, n in copied]
        added += [Check("gold", f"check {n}", f"above {n}", "title 30", right) for n in (30, 31)]
        checks.add(study, added)
    link = invites.open_link(study).path
    crowd, present, excluded, expected = [], [], set(), {}

    def newcomer():
        person = Person(workspace, link)
        if person.welcome()["step"] == "end":
            return None
        crowd.append(person.join())
        present.append(person)
        return person

    def act(person):
        """Their hand may have expired, which makes the answer a late one."""
        answers = []
        for item in person.hand[: chance.randint(1, 4)]:
            if (draw := 1 if item.get("qualifying") else chance.random()) < 0.15:
                answers.append(answer(item, state="skipped"))
            elif draw < 0.25:
                answers += [answer(item, 1), answer(item, state="unanswered", later=1)]
            else:
                answers.append(answer(item, code := chance.randrange(4)))
                expected[person.name, text_of(item)] = code
        for _ in range(chance.choice([1, 1, 2])):
            assert set(person.send(*answers, proceed="interlude" in person.reply)) <= {"saved"}

    for step in range(1, 81):
        event = chance.choices(["act", "join", "leave", "wait", "exclude"], [12, 3, 1, 1, 1])[0]
        if event == "join" or not present:
            newcomer()
        elif event == "act":
            act(chance.choice(present))
        elif event == "leave":
            present.remove(chance.choice(present))
        elif event == "wait":
            clock.now += chance.choice([200, 700])
        else:
            name = chance.choice(crowd).name
            excluded ^= {name}
            people.set_excluded(study, name, name in excluded)
        if step % 20 == 0:
            kept = {arm: each.ratings for arm, each in monitor.measure(study).arms.items()}
            assert kept == places_filled(study)

    clock.now += 700
    while person := newcomer():
        assert person.hand
        rated = person.finish()
        expected |= {(person.name, text): 0 for text in rated}
        assert person.reply["rated"] <= (setup.of(study).cap or 2 * size)
    assert counts(study) == {arm: [target] * size for arm in ARMS}
    assert {(name, text): code for name, text, code in stored(study)} == expected
    for person in crowd:
        if design == "counterbalanced":
            assert_blind(person)
        alone = {blocks[0]["text"] for blocks in person.shown.values() if len(blocks) == 1}
        assert not any({*pair} <= alone for pair in zip(texts, parents, strict=True))


def test_a_crowd_on_two_connections_never_gets_more_than_the_target(workspace, new_study, clock):
    study = new_study(30, target=3)
    other = Workspace.at(workspace.home, workspace.db.engine.url.render_as_string(False))
    link = invites.open_link(study).path
    crowd = [Person([workspace, other][n % 2], link) for n in range(12)]
    with ThreadPoolExecutor(len(crowd)) as pool:
        list(pool.map(Person.join, crowd))
        assert max(live_leases(study, clock.now).values()) == 3
        list(pool.map(Person.finish, crowd))
    other.db.close()
    assert len(stored(study)) == 2 * 3 * 30
    assert counts(study) == {arm: [3] * 30 for arm in ARMS}


def test_the_open_link_balances_the_arms_in_an_order_that_varies(workspace, new_study):
    link = invites.open_link(new_study(3, target=50)).path
    arms = [Person(workspace, link).join().arm for _ in range(20)]
    pairs = list(zip(arms[::2], arms[1::2], strict=True))
    assert set(pairs) == {ARMS, ARMS[::-1]}


def test_newcomers_go_to_the_arm_that_has_work(workspace):
    study = make_study(workspace, no_context=[[0] * 5] * 3)
    link = invites.open_link(study).path
    assert {Person(workspace, link).join().arm for _ in range(3)} == {"context"}


def test_a_study_can_have_one_arm(workspace, new_study):
    study = new_study(arms=("context",))
    link = invites.open_link(study).path
    assert {Person(workspace, link).join().arm for _ in range(3)} == {"context"}
    assert list(monitor.measure(study).arms) == ["context"]


def test_people_get_different_orders(new_study, join):
    study = new_study(15)
    first, second = join(study).finish(), join(study).finish()
    assert sorted(first) == sorted(second)
    assert first != second


def test_a_half_done_study_has_comments_complete_in_both_arms(new_study, join):
    study = new_study(300, target=3, cap=75)
    for arm in ARMS * 6:
        join(study, arm).finish()
    assert monitor.measure(study).complete > 100  # Of 150 at best, and about 5 at random.


def test_an_expired_lease_goes_to_another_and_its_late_rating_is_surplus(new_study, join, clock):
    study = new_study(1, target=1)
    slow, other = join(study), join(study)
    assert other.way == "waiting"
    clock.now += 601
    assert other.finish(code=2) == ["comment 0"]
    assert slow.rate_hand(code=0) == ["saved"]
    assert len(stored(study)) == 2
    assert dataset.load(study).all_ratings["code"].tolist() == [2]
    people.set_excluded(study, other.name, True)
    assert dataset.load(study).all_ratings["code"].tolist() == [0]


def test_work_keeps_a_lease_alive(new_study, join, clock):
    study = new_study(3, target=1)
    busy = join(study)
    clock.now += 400
    busy.send(answer(busy.hand[0], 0))
    clock.now += 400
    assert len(live_leases(study, clock.now)) == 2


def test_a_skipped_comment_goes_to_another_at_once(new_study, join):
    study = new_study(1, target=1)
    skipper = join(study)
    skipper.send(answer(skipper.hand[0], state="skipped", note=" not English\0\ud800"))
    assert not skipper.hand
    assert join(study).finish() == ["comment 0"]
    assert people.skips(study)["note"].tolist() == ["not English?"]


def test_imported_ratings_fill_places(workspace, join):
    study = make_study(workspace, no_context=[[0] * 5, [0] * 4], known=False)
    assert join(study).finish() == ["comment 1"]
    assert join(study).way == "no_work"


def test_comments_added_to_a_running_study_are_assigned(workspace, new_study, join, tmp_path):
    person = join(new_study(2))
    person.finish()
    (path := tmp_path / "more.csv").write_text("text,parent\nadded later,its parent\n")
    import_files(workspace, "study", [path], ImportOptions())
    assert person.finish() == ["added later"]


def test_raising_the_target_reopens_comments(new_study, join):
    study = new_study(2, target=1)
    join(study).finish()
    setup.change(study, target=2)
    assert len(join(study).finish()) == 2


def test_lowering_the_cap_takes_comments_back(new_study, join):
    study = new_study(30)
    person = join(study)
    setup.change(study, cap=4)
    assert len(person.finish()) == 4
    assert person.way == "finished"


@pytest.mark.parametrize(("allowed", "each"), [(False, 50), (True, 100)])
def test_parents_are_rated_without_context(new_study, join, allowed, each):
    study = new_study(50, rate_parents=True, allow_comment_and_parent=allowed)
    assert sorted(join(study, "context").finish()) == sorted(f"comment {n}" for n in range(50))
    texts = join(study).finish()
    assert len(texts) == each
    assert len({text.split()[1] for text in texts}) == 50
    assert dataset.load(study).parents["label_parent"].notna().any()


def test_a_target_that_is_anothers_parent_is_kept_from_the_same_person(new_study, join):
    study = new_study(2)
    with study.db.write() as tx:
        first = tx.scalar(select(comments.c.pk).where(comments.c.comment_id == "c0"))
        tx.execute(update(comments).where(comments.c.comment_id == "c1").values(parent_pk=first))
    assert len(join(study).finish()) == 1
    assert len(join(study, "context").finish()) == 2
