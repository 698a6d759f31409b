"""Every page and route, as each role, on a server that has answered nobody before."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from cctk import api
from cctk.models.config import RunConfig
from cctk.services.annotation import invites
from cctk.services.study import access
from cctk.services.workspace import accounts
from cctk.settings import app_root
from cctk.ui.navigation import PAGES
from tests.browser import card
from tests.browser.researcher import NAME, PASSWORD, sign_in
from tests.factories import make_study
from tests.harness import Server, settle
from tests.toy_comments import toy_study, trained

PUBLIC = re.compile(r"/(annotate|join|sign-in|health|batch|v1alpha1|\$discovery)\b")
ANNOTATOR_NAME = re.compile(r"context-\d")


@pytest.fixture
def study(workspace):
    accounts.add(workspace, NAME, PASSWORD)
    shown = toy_study(workspace, name="shown", unrated=2)
    make_study(workspace, [[0]], name="private")
    return shown


def assert_routes_refuse(server, page, is_visitor=False):
    """Only the routes meant for everyone are public, and the others refuse this page's cookies."""
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    with httpx.Client(base_url=server.url, cookies=cookies, trust_env=False) as client:
        for endpoint in api.endpoints():
            assert endpoint.public == bool(PUBLIC.match(endpoint.path)), endpoint.path
            assert endpoint.for_visitors == endpoint.path.startswith("/demo/"), endpoint.path
            if not (endpoint.public or (is_visitor and endpoint.for_visitors)):
                path = re.sub(r"\{.*?\}", "1", endpoint.path)
                assert client.request(endpoint.method, path).status_code == 403, path
        assert client.put("/_stcore/upload_file/a/b").status_code == 403


def assert_drawn(page, entry):
    settle(page)
    expect(page).to_have_title(f"{entry.title} · CCTK")
    expect(page.get_by_test_id("stException")).to_have_count(0)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_every_script_in_pages_is_listed():
    assert {path.stem for path in (app_root() / "pages").glob("*.py")} == {p.name for p in PAGES}


def test_strangers_and_annotators_reach_no_page(study, server, new_page):
    page = new_page()

    def assert_sent_to(path):
        for entry in reversed(PAGES):
            page.goto(f"{server.url}/{entry.name}")
            expect(page).to_have_url(re.compile(path))
        assert_routes_refuse(server, page)

    assert_sent_to("/sign-in")
    card.begin(page, server.url + invites.personal(study, 1, "no_context")[0].path)
    assert_sent_to("/annotate")


def test_a_visitor_reads_one_study_and_no_annotator(study, new_page):
    trained(study, RunConfig("tfidf", folds=2))
    access.set_open_to_visitors(study, True)
    page, frames = new_page(), []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda data: frames.append(data))
    )
    with Server() as server:
        for entry in reversed(PAGES):
            page.goto(f"{server.url}/{entry.name if entry.name != 'home' else ''}?study=private")
            assert_drawn(page, entry if entry.for_visitors else PAGES[0])
            expect(page.locator("input[type=file]")).to_have_count(0)
        page.goto(f"{server.url}/switches")
        page.get_by_role("tab", name="Switched comments").click()
        expect(page.locator(".cctk-comment").first).to_be_visible()
        shown = page.locator(".cctk-comment").first.inner_text()
        assert_routes_refuse(server, page, is_visitor=True)
    received = "".join(frame.decode(errors="ignore") for frame in frames)
    assert shown in received
    assert not ANNOTATOR_NAME.search(received)
    assert "Traceback" not in server.log


def test_a_researcher_reaches_every_page_until_signed_out(study, server, new_page):
    trained(study, RunConfig("tfidf", folds=2))
    page = sign_in(new_page(), server.url)
    for entry in reversed(PAGES[1:]):
        page.goto(f"{server.url}/{entry.name}?study=shown")
        assert_drawn(page, entry)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.reload()
    expect(page).to_have_url(re.compile("/sign-in"))
