"""How clicks really arrive: twice, late, and from people who have lost their access."""

import re

import pytest
from playwright.sync_api import expect

from cctk.services.annotation import documents, invites
from cctk.services.study import access, dataset, studies, tags
from cctk.services.workspace import accounts
from tests.browser.researcher import NAME, PASSWORD, sign_in
from tests.factories import make_study
from tests.harness import go_to, settle
from tests.pages.test_acting import rate


@pytest.fixture
def study(workspace):
    return make_study(workspace, [[0, 0, 0]] * 12, [[2, 3]] * 12)


class SlowLine:
    """Keeps back a page's next click on an action, until it is delivered."""

    def __init__(self, page):
        self.page, self.click, self.is_waiting = page, None, False
        page.route_web_socket(re.compile("_stcore/stream"), self._connect)

    def press(self, button):
        self.click, self.is_waiting = None, True
        button.click()
        while self.is_waiting:
            self.page.wait_for_timeout(20)

    def deliver(self):
        self.server.send(self.click)

    def _connect(self, browser):
        self.server = browser.connect_to_server()
        browser.on_message(self._pass_on)

    def _pass_on(self, message):
        if self.is_waiting and b"action " in message:
            self.click, self.is_waiting = message, False
        else:
            self.server.send(message)


def opened(page, address):
    page.goto(address)
    settle(page)
    return page


def test_a_click_acts_once_and_on_what_was_shown(study, server, new_page):
    line = SlowLine(page := new_page())
    opened(page, f"{server.url}/invite")
    make = page.get_by_role("button", name="Make personal links")
    page.get_by_label("How many").fill("2")
    line.press(make)
    line.deliver()
    expect(page.get_by_text("Link 2, personal")).to_be_visible()
    line.deliver()  # The second half of a double click, from before the page was redrawn.
    settle(page)
    make.hover()
    page.mouse.down(click_count=2)  # And from after.
    page.mouse.up(click_count=2)
    go_to(page, "Adjudicate")
    assert len(invites.table(study)) == 2

    line.press(page.get_by_role("button", name="Record").first)
    rate(study, "c0", 3)
    expect(page.get_by_text("Rating 3")).to_be_visible()
    settle(page)
    line.deliver()
    expect(page.get_by_role("alert").filter(has_text="changed elsewhere")).to_be_in_viewport()
    assert dataset.load(study).given.empty

    page.get_by_test_id("stPagination").last.get_by_text("2", exact=True).click()
    expect(page.get_by_text("Comment c8")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Record").first.click()
    expect(page.get_by_text("Settled: 1.")).to_be_visible()
    settle(page)
    expect(page.get_by_text("Comment c9")).to_be_visible()

    go_to(page, "Set-up")
    page.get_by_role("tab", name="Consent and guidelines").click()
    expect(page).to_have_url(re.compile("setup_tab"))
    settle(page)
    page.get_by_role("textbox", name="Guidelines").fill("Mine.")
    documents.save(study, {"guidelines": "Theirs."})
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Stored now: Theirs.")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Your edits are still in the form")).to_be_in_viewport()
    settle(page)
    expect(page.get_by_role("textbox", name="Guidelines")).to_have_value("Mine.")
    assert documents.current(study, "guidelines").text == "Theirs."


def test_choices_outlast_a_reload_and_a_change_of_page(study, server, new_page):
    page = opened(new_page(), f"{server.url}/agreement?study=study&minimum=-5&annotators=nonsense")
    page.get_by_role("button", name="Filters").click()
    page.get_by_role("combobox", name="Annotators").click()
    page.get_by_role("option", name="no_context-2").click()
    expect(page.get_by_text("Filtered")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator("h1").click()
    page.get_by_text("Presentation", exact=True).click()
    expect(page).to_have_url(re.compile("presenting"))
    go_to(page, "Export")
    page.reload()
    settle(page)
    go_to(page, "Switches")
    expect(page.get_by_text("Filtered")).to_be_visible()
    assert "no_context-2" not in page.url
    page.get_by_role("tab", name="Switched comments").click()
    expect(page.locator(".cctk-blurred")).to_have_count(10)
    settle(page)
    page.get_by_role("combobox", name="Cause").first.hover()  # Scrolling would close its list.
    page.get_by_role("combobox", name="Cause").first.click()
    tags.replace(study, "c0", ["banter"])
    page.get_by_role("option", name="sarcasm").click()
    expect(page.get_by_test_id("stMultiSelect").filter(has_text="banter")).to_be_visible()
    assert tags.of(study)["tag"].tolist() == ["banter", "sarcasm"]


def test_people_who_lose_their_access_are_told(study, server, new_page):
    accounts.add(study.workspace, NAME, PASSWORD)
    researcher = sign_in(new_page(), server.url)
    access.set_open_to_visitors(study, True)
    go_to(researcher, "Set-up")
    accounts.revoke_all(study.workspace, NAME)
    researcher.get_by_role("button", name="Pause").click()
    expect(researcher.get_by_text("Nothing that you pressed after that was done")).to_be_visible()
    assert studies.get(study.workspace, "study").state == "open"

    visitor = opened(researcher, f"{server.url}/dataset")
    access.set_open_to_visitors(study, False)
    expect(visitor.get_by_text("no longer open to visitors")).to_be_visible()
