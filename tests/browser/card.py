"""Driving the card in a browser, for tests and benchmarks."""

from playwright.sync_api import expect

from tests.crowd import stored


def begin(page, url):
    """Open a link and press `start` until the first comment, or the last screen, shows."""
    page.goto(url)
    arrived = page.locator("[data-testid=comment], [data-testid=done]")
    start = page.locator("[data-testid=start]:enabled")
    while True:
        arrived.or_(start).wait_for()
        if arrived.count():
            return page
        start.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shown(page):
    return page.get_by_test_id("comment").text_content()


def rate(page, code):
    """Press a code's key, and return the comment that was on screen."""
    text = shown(page)
    page.keyboard.press(str(code))
    return text


def wait_until_saved(page):
    expect(page.get_by_text("All saved").or_(page.get_by_test_id("done"))).to_be_visible()


def ratings(study, page):
    """`(text, code)` of every rating, once the card says that all are saved."""
    wait_until_saved(page)
    return [(text, code) for _, text, code in stored(study)]
