import json

import pytest
from sqlalchemy import select

from cctk.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from cctk.services.annotation import documents, erasure, invites, joining, people
from cctk.services.study import studies
from cctk.services.transfer import copying
from cctk.store.tables import metadata
from tests.crowd import Person, answer, stored

CODES = {"finished": "FIN", "no_consent": "NOC", "no_work": "NOW", "screened_out": "OUT"}


def everything_stored(workspace):
    with workspace.db.read() as tx:
        return repr([tx.execute(select(table)).all() for table in metadata.tables.values()])


def test_looking_at_a_link_uses_nothing_up(workspace, new_study):
    study = new_study(40, cap=30)
    path = invites.personal(study)[0].path
    welcome = Person(workspace, path).welcome()
    assert (welcome["step"], welcome["terms"]["goal"], welcome["terms"]["minutes"]) == (
        "consent",
        30,
        5,
    )
    assert invites.table(study)["status"].tolist() == ["unused"]
    assert len(people.table(study)) == 0


def test_tokens_are_stored_only_as_hashes(workspace, new_study, join):
    person = join(new_study())
    assert person.name in everything_stored(workspace)
    assert person.browser not in everything_stored(workspace)
    assert person.arrival.link not in everything_stored(workspace)


def test_a_personal_link_resumes_on_another_device(workspace, new_study, join):
    first = join(new_study())
    first.send(answer(first.hand[0], 1))
    second = Person(workspace, first.arrival.link)
    assert second.welcome()["step"] == "resume"
    assert (second.join().name, second.hand, second.reply["rated"]) == (first.name, first.hand, 1)


def test_the_open_link_knows_a_browser_that_returns(workspace, new_study):
    path = invites.open_link(new_study()).path
    first = Person(workspace, path).join()
    assert Person(workspace, path, first.browser).join().name == first.name


def test_one_browser_is_one_person_in_each_study(workspace, new_study, join):
    one, two = new_study(name="one"), new_study(name="two")
    first = join(one)
    second = join(two, browser=first.browser)
    assert len(first.finish()) == len(second.finish()) == len(stored(one)) == len(stored(two)) == 3
    with pytest.raises(ConflictError, match="sign out"):
        join(one, "context", browser=first.browser)
    joining.sign_out(workspace, first.browser)
    with pytest.raises(ForbiddenError):
        second.send()
    assert join(one, "context", browser=first.browser).name != first.name


def test_revoking_a_personal_link_shuts_its_person_out(new_study, join):
    person = join(study := new_study(1, target=1))
    invites.revoke(study, invites.table(study)["id"].tolist())
    for attempt in (person.send, person.welcome):
        with pytest.raises(ForbiddenError):
            attempt()
    assert join(study).hand


def test_a_new_open_link_stops_only_newcomers_by_the_old_one(workspace, new_study):
    old = invites.open_link(study := new_study()).path
    person = Person(workspace, old).join()
    invites.open_link(study)
    assert person.welcome()["step"] == "work"
    with pytest.raises(ForbiddenError, match="withdrawn"):
        Person(workspace, old).welcome()


def test_a_link_of_another_study_cannot_be_revoked(new_study):
    link = invites.personal(new_study(name="other"))[0]
    with pytest.raises(NotFoundError):
        invites.revoke(new_study(), [link.id])


def test_changed_terms_are_agreed_to_again(workspace, new_study, join):
    person = join(study := new_study())
    item, shown = person.hand[0], person.welcome()["terms"]["versions"]
    documents.save(
        study, {"guidelines": "New.\r\n", "consent": documents.current(study, "consent").text}
    )
    assert person.send(answer(item, 1)) == ["saved"]
    assert person.reply["terms_changed"]
    with pytest.raises(ConflictError):
        joining.join(workspace, person.arrival, shown)
    assert len(person.join().hand) == 2
    row = people.table(study).iloc[0]
    assert (row["consent_version"], row["guidelines_version"]) == (0, 1)
    assert [each.version for each in documents.history(study, "guidelines")] == [0, 1]


@pytest.mark.parametrize(("state", "way"), [("paused", "paused"), ("closed", "no_work")])
def test_nobody_joins_a_study_that_is_not_open(workspace, new_study, state, way):
    study = studies.set_state(new_study(), state)
    person = Person(workspace, invites.open_link(study).path)
    assert person.welcome()["ending"]["way"] == way
    with pytest.raises(ConflictError):
        person.join()


def test_prolific_from_arrival_to_approval(workspace, new_study):
    study = new_study(2, target=2, arms=("context",), completion_codes=CODES)
    path = invites.open_link(study).path
    person = Person(workspace, path, PROLIFIC_PID="pid1", STUDY_ID="s1", SESSION_ID="x1")
    assert person.welcome()["ending"]["code"] == "NOC"
    person.join().send(answer(person.hand[0], 0), stop=True)
    assert "FIN" not in json.dumps([person.welcome(), person.reply])
    assert people.to_approve(study) == []

    back = Person(workspace, path, PROLIFIC_PID="pid1", STUDY_ID="s1", SESSION_ID="x2").join()
    assert (back.name, len(back.finish())) == (person.name, 1)
    assert back.reply["ending"]["return_url"].endswith("/submissions/complete?cc=FIN")
    cheat = Person(workspace, path, PROLIFIC_PID="pid2").join()
    cheat.finish()
    assert Person(workspace, path, PROLIFIC_PID="pid3").welcome()["ending"]["code"] == "NOW"

    assert people.to_approve(study) == ["pid1", "pid2"]
    people.set_excluded(study, cheat.name, True)
    assert people.to_approve(study) == ["pid1"]
    mapping = people.prolific_mapping(study).iloc[0]
    assert mapping[:4].tolist() == [person.name, "pid1", "s1", "x2"]
    assert "pid1" not in people.table(study).to_csv()


def test_a_placeholder_is_not_a_prolific_id(workspace, new_study):
    path = invites.open_link(new_study()).path
    with pytest.raises(InputError, match="PROLIFIC_PID"):
        Person(workspace, path, PROLIFIC_PID="{{%PROLIFIC_PID%}}").welcome()


def test_people_who_return_after_a_pilot_keep_their_arm(workspace, new_study, join):
    pilot = new_study()
    browsers = [join(pilot, "context").browser for _ in range(2)]
    for pid in "ab":
        join(pilot, "context", PROLIFIC_PID=pid)
    path = invites.open_link(copying.copy(pilot, "main", copying.Sample(pilot))[0]).path
    back = [Person(workspace, path, browser) for browser in browsers]
    back += [Person(workspace, path, PROLIFIC_PID=pid) for pid in "ab"]
    assert {person.join().arm for person in back} == {"context"}


def test_erasing_leaves_nothing_of_a_person(workspace, new_study, join):
    person = join(study := new_study(2, target=1), PROLIFIC_PID="their-pid")
    first, second = person.hand
    skip = answer(second, state="skipped", note="their note")
    person.send(answer(first, 1), answer(first, 2, later=1), skip)
    traces = (person.name, "their-pid", "their note")
    assert all(trace in everything_stored(workspace) for trace in traces)
    erasure.erase(study, person.name)
    assert not any(trace in everything_stored(workspace) for trace in traces)
    assert len(join(study).finish()) == 2
