import pytest
from sqlalchemy import update

from cctk.services.annotation import erasure, invites, people
from cctk.store.tables.annotation import enrolments
from tests.crowd import Person, answer
from tests.factories import make_study


@pytest.fixture
def study(workspace):
    return make_study(workspace, texts=["one", "two"])


@pytest.fixture
def pair(study):
    link = invites.open_link(study).path
    return [Person(study.workspace, link, PROLIFIC_PID=pid).join() for pid in "ab"]


def button(page, label):
    return next(each for each in page.button if each.label == label)


def statuses(study):
    return people.table(study)["status"].tolist()


def test_exclude_does_not_include_someone_excluded_elsewhere(open_page, study, pair):
    page = open_page("monitor").selectbox[0].select(pair[0].name).run()
    people.set_excluded(study, pair[0].name, True)
    button(page, "Exclude").click().run()
    assert "changed elsewhere" in page.error[0].value
    assert statuses(study) == ["excluded", "working"]
    button(page, "Include again").click().run()
    assert statuses(study) == ["away", "working"]


def test_erase_takes_only_the_person_that_it_named(open_page, study, pair):
    page = open_page("monitor").selectbox[0].select(pair[0].name).run()
    erasure.erase(study, pair[0].name)
    button(page, "Erase for good").click().run()
    assert "has no annotator" in page.error[0].value
    assert people.table(study)["annotator"].tolist() == [pair[1].name]
    page.selectbox[0].select(pair[1].name).run()
    button(page, "Erase for good").click().run()
    assert people.table(study).empty
    assert any("They are erased" in each.value for each in page.run().info)


def test_a_doubtful_status_is_shown(open_page, study, pair):
    pair[0].send(answer(pair[0].hand[0], 0), stop=True)
    with study.db.write() as tx:
        stopped = update(enrolments).where(enrolments.c.outcome == "stopped")
        tx.execute(stopped.values(outcome="finished", rated_at_outcome=None))
    page = open_page("monitor")
    assert "1 person has a status" in page.warning[0].value
    assert page.dataframe[0].value["Annotator"].tolist() == [pair[0].name]
