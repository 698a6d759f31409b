"""The counterbalanced design. Its property test is in `test_assignment.py`."""

from collections import Counter

import pandas as pd
import pytest
from sqlalchemy import select

from cctk.errors import ConflictError, InputError
from cctk.schemes.scheme import ARMS
from cctk.services.annotation import checks, desk, erasure, invites, monitor, people
from cctk.services.annotation.checks import Check
from cctk.services.study import dataset, setup, studies
from cctk.services.transfer import archives
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.store.tables.annotation import needs
from cctk.store.tables.studies import comments
from tests.crowd import Person, answer

ANY_CODE = dict.fromkeys(ARMS, range(4))


@pytest.fixture
def blocked(new_study):
    return lambda size=8, **changes: new_study(size, design="counterbalanced", **changes)


@pytest.fixture
def imported(workspace, tmp_path):
    def make(rows):
        path = tmp_path / "comments.csv"
        pd.DataFrame(rows, columns=["text", "parent", "title"]).to_csv(path, index=False)
        import_files(workspace, "study", [path], ImportOptions())
        return studies.get(workspace, "study")

    return make


def counted(study):
    return len(dataset.load(study).all_ratings)


def missing(study):
    return sum(arm.missing for arm in monitor.measure(study).arms.values())


def seen(person, name):
    return {b["text"] for blocks in person.shown.values() for b in blocks if b["name"] == name}


def rated_alone(person):
    return {blocks[0]["text"] for blocks in person.shown.values() if len(blocks) == 1}


@pytest.mark.parametrize("first", ARMS)
def test_two_blocks_with_a_screen_between_and_one_payment(blocked, join, first):
    study = blocked(completion_codes={"finished": "C0DE"})
    person = join(study, first, PROLIFIC_PID="p1")
    first_block = person.hand
    assert "interlude" in person.rate_block().reply
    assert (counted(study), people.to_approve(study)) == (0, [])
    person.send(recent=True)  # A reload shows the screen again, and no way back.
    assert (person.hand, person.reply["recent"], "interlude" in person.reply) == ([], [], True)
    assert person.send(answer(first_block[0], 2, later=1)) == ["refused"]
    person.send(proceed=True)
    shapes = [[len(item["blocks"]) for item in block] for block in (first_block, person.hand)]
    assert shapes == [[1] * 4, [3] * 4][:: 1 if first == "no_context" else -1]
    assert person.rate_block().reply["ending"]["code"] == "C0DE"
    assert (counted(study), people.to_approve(study)) == (8, ["p1"])


def test_a_crowd_that_starts_together_is_balanced_and_is_enough(workspace, blocked):
    study = blocked(24, target=2, cap=12)
    assert sum(arm.more_annotators for arm in monitor.measure(study).arms.values()) == 8
    link = invites.open_link(study).path
    *crowd, spare = [Person(workspace, link).join() for _ in range(9)]
    assert spare.way == "waiting"  # The places of the second blocks are kept.
    for pair in zip(crowd[::2], crowd[1::2], strict=True):
        assert {person.arm for person in pair} == {*ARMS}
    while working := [person for person in crowd if person.way in (None, "waiting")]:
        for person in working:
            person.rate_hand()
    assert {(person.way, len(rated_alone(person))) for person in crowd} == {("finished", 6)}
    assert (counted(study), missing(study)) == (96, 0)


@pytest.mark.parametrize("stops", [True, False])
def test_whoever_leaves_is_left_out_and_replaced(workspace, blocked, join, clock, stops):
    study = blocked(target=1)
    leaver = join(study, "context").rate_block()
    leaver.send(proceed=True)
    leaver.send(answer(leaver.hand[0], 2), stop=stops)
    assert missing(study) == (16 if stops else 11)
    clock.now += 700
    assert (missing(study), counted(study)) == (16, 0)
    assert monitor.measure(study).orders["context"] == {"done": 0, "under_way": 0, "left": 1}
    link = invites.open_link(study).path
    for _ in range(2):
        Person(workspace, link).join().finish()
    leaver.send()
    assert leaver.way == ("stopped" if stops else "interrupted")
    assert dataset.load(study).all_ratings["code"].tolist() == [0] * 16


def test_someone_who_comes_back_and_finishes_counts(blocked, join, clock):
    study = blocked(target=1)
    person = join(study).rate_block()
    clock.now += 700
    assert missing(study) == 16
    person.finish()
    assert (person.way, counted(study), missing(study)) == ("finished", 8, 8)


def test_the_cap_and_the_gold_checks_span_both_blocks(blocked, join):
    study = blocked(60, cap=20, gold_every=5)
    checks.add(study, [Check("gold", f"gold {n}", f"above {n}", "", ANY_CODE) for n in range(9)])
    person = join(study)
    assert len(person.finish()) <= 20
    kinds = Counter((len(b) > 1, b[-1]["text"].split()[0]) for b in person.shown.values())
    assert kinds[False, "comment"] == kinds[True, "comment"] == 8
    assert min(kinds[False, "gold"], kinds[True, "gold"]) >= 1
    assert people.table(study)["gold_answered"].item() == kinds.total() - 16


def test_exclusion_and_erasure_take_both_blocks(blocked, join):
    study = blocked(target=1)
    (person := join(study)).finish()
    for excluded, expected in ((True, (0, 16)), (False, (8, 8))):
        people.set_excluded(study, person.name, excluded)
        assert (counted(study), missing(study)) == expected
    erasure.erase(study, person.name)
    assert (counted(study), missing(study)) == (0, 16)


def test_titles_are_threads_also_for_checks_and_later_imports(imported, join):
    def rows(numbers):
        return [(f"{n % 4} said {n}", f"above {n}", f"{n % 4} topic") for n in numbers]

    study = setup.change(imported(rows(range(16))), design="counterbalanced", gold_every=2)
    kinds = ["gold", "qualification"] * 2
    added = [Check(kind, f"{n} check", "", f"{n} topic", ANY_CODE) for n, kind in enumerate(kinds)]
    assert "own threads gave 2 qualification checks" in checks.add(study, added)
    crowd = [join(study, arm).rate_block() for arm in ARMS * 2]
    imported(rows(range(16, 27)))
    for person in crowd:
        person.finish()
        alone, titles = ({t[0] for t in of} for of in (rated_alone(person), seen(person, "title")))
        assert len(alone) == len(titles) == len(alone ^ titles) / 2 == 2


def halves_of(study):
    with desk.read_desk(study) as at:
        found = at.tx.execute(select(comments.c.text, needs.c.half).join_from(needs, comments))
        return dict(found.all())


def test_a_study_of_one_title_is_refused_or_gives_nobody_two_blocks(imported, join):
    def rows(title, size):
        return [(f"{title} {n}", f"above {title} {n}", title) for n in range(size)]

    with pytest.raises(InputError, match="same title"):
        setup.change(imported(rows("one", 2)), design="counterbalanced")
    study = setup.change(imported(rows("two", 2)), design="counterbalanced")
    assert not setup.design_cautions(study)
    imported(rows("one", 20))
    assert "One thread holds 20 of" in setup.design_cautions(study)[0]
    for person in [join(study, arm) for arm in ARMS * 2]:
        person.finish()
        assert not {text[:3] for text in rated_alone(person)} & seen(person, "title")


def test_a_stock_parent_does_not_make_one_thread_of_all_titles(workspace, imported):
    rows = [(f"{n % 4} said {n}", f"above {n}", f"{n % 4} topic") for n in range(12)]
    rows += [(f"{n} late", "[deleted]", f"{n} topic") for n in range(4)]
    study = setup.change(imported(rows), design="counterbalanced", target=1, rate_parents=True)
    link = invites.open_link(study).path
    for _ in range(12):
        if (person := Person(workspace, link)).welcome()["step"] != "end":
            person.join().finish()
            titles = {title[0] for title in seen(person, "title")}
            assert not {text[0] for text in rated_alone(person)} & titles
    assert missing(study) == 0


def test_a_thread_known_by_texts_alone_stays_whole_among_stock_phrases(imported):
    turns = [(f"{n} turn {k}", f"{n} turn {k - 1}", "") for n in range(8) for k in (1, 2, 3)]
    study = imported([*turns, *(("ok", f"{n} turn 3", "") for n in range(8))])
    half = halves_of(setup.change(study, design="counterbalanced"))
    assert sorted(half[f"{n} turn 1"] for n in range(8)) == [1] * 4 + [2] * 4
    assert all(len({half[f"{n} turn {k}"] for k in (1, 2, 3)}) == 1 for n in range(8))


def test_an_import_that_ties_two_titles_moves_neither(imported, join):
    rows = [(f"{n % 2} said {n}", f"above {n}", f"{n % 2} topic") for n in range(40)]
    study = setup.change(imported(rows), design="counterbalanced", cap=4)
    for arm in ARMS:
        join(study, arm).finish()
    before = halves_of(study)
    others = [(f"other {n}", "", f"title {n}") for n in range(60)]
    imported([("lol", "a", "0 topic"), ("lol", "b", "1 topic"), *others])
    assert before.items() <= halves_of(study).items()


@pytest.mark.parametrize("known_by", ["pid", "browser"])
def test_a_pilots_parents_bar_their_comments_without_context(
    workspace, new_study, blocked, known_by
):
    query = {"PROLIFIC_PID": "p1"} if known_by == "pid" else {}
    pilot, study = new_study(3, "pilot"), blocked(16)
    earlier = Person(workspace, invites.personal(pilot, 1, "context")[0].path, **query).join()
    earlier.finish()
    browser = None if query else earlier.browser
    person = Person(workspace, invites.open_link(study).path, browser, **query).join()
    person.finish()
    assert person.way == "finished"
    assert len(rated_alone(person)) >= 5
    assert not rated_alone(person) & seen(earlier, "comment")


def test_the_shift_says_what_came_from_a_single_block(workspace, blocked, join, cli):
    study = blocked(target=1)
    skipper = join(study)
    skipper.send(answer(skipper.hand[0], state="skipped"))
    skipper.finish()
    join(study, "context").finish()
    join(study).finish(code=3)
    assert (counted(study), missing(study)) == (16, 0)
    assert "1 rating of 16 from people who did not rate both" in cli("switches", "study").out
    found = cli("switches", "study", "--json").json()
    assert (found["mean_shift"]["value"], found["both_blocks_shift"]["value"]) == (-1 / 8, 0)


def test_a_design_that_cannot_work_is_refused(workspace, imported, blocked, join, tmp_path):
    path = tmp_path / "thread.csv"
    path.write_text("comment_id,text,parent_id\na,root,\nb,one,a\nc,two,a\nd,three,c\n")
    import_files(workspace, "thread", [path], ImportOptions())
    with pytest.raises(InputError, match="One thread holds"):
        setup.change(studies.get(workspace, "thread"), design="counterbalanced")
    study = blocked()
    for change in ({"arms": ("context",)}, {"cap": 1}):
        with pytest.raises(InputError, match="counterbalanced"):
            setup.change(study, **change)
    join(study).rate_hand()
    with pytest.raises(ConflictError, match="design cannot change"):
        setup.change(study, design="groups")


def test_an_archive_keeps_the_design_and_who_finished(workspace, blocked, join, tmp_path):
    study = blocked()
    join(study).finish()
    join(study, "context").rate_block()
    with (path := tmp_path / "study.zip").open("wb") as file:
        archives.write(study, file)
    archives.restore(workspace, "again", path, lambda *_: None)
    again = studies.get(workspace, "again")
    assert (setup.of(again).design, counted(again)) == ("counterbalanced", 8)
    assert monitor.measure(again).orders == monitor.measure(study).orders


def test_someone_is_flagged_before_their_ratings_count(blocked, join):
    study = blocked(60, gold_every=2)
    checks.add(study, [Check("gold", f"gold {n}", "", "", {"context": [2]}) for n in range(3)])
    person = join(study, "context")
    while person.hand:
        person.send(*(answer(item, 0, seconds=0.25) for item in person.hand))
    assert counted(study) == 0
    found = people.flags(dataset.load(study))
    assert found["annotator"].tolist() == [person.name] * 2
    assert found["flag"].tolist() == ["too_fast", "failed_gold"]


def test_a_late_reply_across_titles_puts_no_title_in_both_blocks(workspace, join, tmp_path):
    def add(*rows):
        (path := tmp_path / "more.csv").write_text("\n".join(["id,text,parent_id,title", *rows]))
        import_files(workspace, "study", [path], ImportOptions())
        return studies.get(workspace, "study")

    study = add("a,A one,,A", "b,B one,,B", "c,A two,a,A", "d,B two,b,B")
    study = setup.change(study, design="counterbalanced")
    join(study).finish()
    add("e,A three,b,A", "f,B three,a,B")
    for person in [join(study, arm) for arm in ARMS]:
        person.finish()
        assert not {text[0] for text in rated_alone(person)} & seen(person, "title")


def test_the_design_can_be_chosen_before_there_are_comments_or_parents(blocked, imported, join):
    assert not setup.design_cautions(blocked(0))
    assert len(join(imported([("one", "", ""), ("two", "", "")])).finish()) == 2
