"""The app at a phone's width."""

from playwright.sync_api import expect

from tests.factories import make_study
from tests.harness import go_to, settle


def test_the_sidebar_closes_once_a_page_is_chosen(workspace, server, new_page):
    make_study(workspace)
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(server.url)
    settle(page)
    for title in ("Import", "Annotators"):
        page.get_by_test_id("stExpandSidebarButton").click()
        go_to(page, title)
        expect(page.get_by_test_id("stSidebar")).not_to_be_in_viewport(ratio=0.1)
