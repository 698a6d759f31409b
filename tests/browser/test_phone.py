"""The app at a phone's width."""

from playwright.sync_api import expect

from tests.factories import make_study
from tests.harness import go_to, settle, wait_until


def test_the_sidebar_closes_and_a_swipe_over_a_figure_scrolls(workspace, server, new_page):
    make_study(workspace)
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True)
    page.goto(server.url)
    settle(page)
    for title in ("Import", "Annotators", "Planner"):
        page.get_by_test_id("stExpandSidebarButton").click()
        go_to(page, title)
        expect(page.get_by_test_id("stSidebar")).not_to_be_in_viewport(ratio=0.1)

    area = page.locator(".js-plotly-plot .nsewdrag")
    area.scroll_into_view_if_needed()
    expect(page.locator(".modebar")).to_be_hidden()
    start, screen = area.bounding_box(), page.context.new_cdp_session(page)
    for step, event in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        finger = {"x": start["x"] + 50, "y": start["y"] + 150 - 20 * step}
        screen.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [finger]})
    wait_until(lambda: area.bounding_box()["y"] < start["y"], 10)
