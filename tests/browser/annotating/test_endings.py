"""Waiting, stopping, being sent away, and signing out."""

import pytest
from playwright.sync_api import expect

from cctk.services.annotation import documents, invites, people
from cctk.services.study import studies
from tests.browser.card import begin, press, rate, ratings, shown, wait_until_saved
from tests.crowd import Person, stored


def name_of(page):
    return page.url.rpartition("=")[2]


@pytest.fixture
def waiting(new_study, new_page, server):
    """A study whose comments one person holds, that person, and a newcomer's waiting card."""
    study = new_study(2, target=1, arms=("no_context",))
    path = invites.open_link(study).path
    holder, page = Person(study.workspace, path).join(), new_page()
    page.clock.install()
    page.goto(server.url + path)
    press(page, "I agree")
    press(page, "Start")
    expect(page.get_by_test_id("waiting")).to_be_visible()
    page.wait_for_load_state("networkidle")
    return study, holder, page


def test_a_waiting_card_asks_seldom_and_goes_on_by_itself(waiting):
    study, holder, page = waiting
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.keyboard.type("1u")
    with page.expect_response("**/exchange"):
        page.clock.run_for(6500)
    assert len(asked) <= 2
    holder.send(stop=True)
    text = rate(page, 2)
    assert ratings(study, page) == [(text, 2)]
    asked.clear()
    page.clock.run_for(60_000)  # Asking now would renew the leases of someone who has gone.
    assert (shown(page) != text, asked) == (True, [])


def test_a_waiting_card_ends_when_the_others_have_done_the_work(waiting):
    _, holder, page = waiting
    holder.finish()
    page.clock.run_for(6500)
    expect(page.get_by_test_id("done")).to_contain_text("Nothing to rate")


def test_someone_who_waits_can_stop_and_come_back(waiting):
    _, _, page = waiting
    press(page, "Stop")
    press(page, "Go on rating")
    expect(page.get_by_test_id("waiting")).to_be_visible()


@pytest.mark.parametrize(
    ("cause", "heading"), [("excluded", "has been ended"), ("closed", "ended early")]
)
def test_being_sent_away_is_not_finishing(new_study, open_card, cause, heading):
    study = new_study(completion_codes={"finished": "FIN"})
    page = open_card(study, query=f"?PROLIFIC_PID={cause}")
    if cause == "excluded":
        people.set_excluded(study, name_of(page), True)
    else:
        studies.set_state(study, "closed")
    rate(page, 1)
    expect(page.get_by_test_id("done")).to_contain_text(heading)
    expect(page.get_by_test_id("done")).not_to_contain_text("FIN")
    expect(page.get_by_role("button", name="Look for more")).to_have_count(0)


def test_declining_changed_terms_stores_the_queue_and_frees_the_rest(new_study, open_card):
    page = open_card(study := new_study(3, target=1))
    context, address = page.context, page.url
    context.set_offline(True)
    text = rate(page, 1)
    page.close()
    documents.save(study, {"consent": "Other terms."})
    context.set_offline(False)
    (page := context.new_page()).goto(address)
    press(page, "I do not agree")
    expect(page.get_by_test_id("done")).to_contain_text("You have not agreed")
    assert ratings(study, page) == [(text, 1)]
    other = Person(study.workspace, invites.personal(study, 1, "no_context")[0].path)
    assert len(other.join().hand) == 2


def test_stopping_without_the_server_has_a_way_back(new_study, open_card):
    page = open_card(study := new_study())
    page.context.set_offline(True)
    first, second = rate(page, 1), shown(page)
    press(page, "Stop")
    expect(page.get_by_text("Answers not yet saved: 1.")).to_be_visible()
    page.keyboard.type("u3")
    press(page, "Go on rating")
    assert rate(page, 2) == second
    page.context.set_offline(False)
    assert ratings(study, page) == [(first, 1), (second, 2)]
    expect(page.get_by_test_id("comment")).to_be_visible()


def test_signing_out_of_an_open_link_warns_and_leaves_a_way_back(new_study, new_page, server):
    study = new_study()
    link = server.url + invites.open_link(study).path
    page = begin(new_page(), link)
    rate(page, 1)
    press(page, "Stop")
    press(page, "Sign out")
    own = page.get_by_test_id("way-back").text_content()
    page.goto(link)
    expect(page.get_by_role("heading")).to_contain_text("already taken part")
    rate(begin(page, own), 2)
    wait_until_saved(page)
    assert [name for name, _, _ in stored(study)] == [name_of(page)] * 2
    assert len(people.table(study)) == 1


def test_someone_whose_link_is_withdrawn_is_not_sent_to_it(new_study, new_page, server):
    study = new_study()
    [invite] = invites.personal(study, 1, "no_context")
    page = begin(new_page(), server.url + invite.path)
    invites.revoke(study, [invite.id])
    rate(page, 1)
    expect(page.get_by_text("ask the person who invited you")).to_be_visible()
    expect(page.get_by_text("Answers that were not saved: 1.")).to_be_visible()
    press(page, "Try again")
    expect(page.get_by_text("ask the person who invited you")).to_be_visible()
