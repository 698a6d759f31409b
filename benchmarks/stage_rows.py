"""The rows of `benchmarks.responsiveness` for what is shown on stage: the Demo and the Paradox lab.

Each is timed in the page, from a key or a click until the frame that shows the result.
"""

import itertools
from contextlib import contextmanager
from functools import partial
from urllib.parse import urljoin

from tests.harness import seconds_until, settle

# As long as the median parent and comment of cat_small.csv: 19 and 18 words.
PARENT = (
    "I think the council was right to close that road, because nobody was using it after dark "
    "at all."
)
COMMENT = "Only somebody who has never lived around here would say a thing like that, you complete"
ENDINGS = ("utter fool", "silly clown", "old liar", "sad idiot", "big baby", "daft troll")
KEY_MS = 150
"""Between the keys of a quick typist."""

_SCORES = """[...document.querySelectorAll('.cctk-probability b')]
    .filter((score) => score.checkVisibility({ visibilityProperty: true })).length >= 2"""
_WORDS = "document.querySelector('.cctk-words.cctk-comment:has(span)')?.textContent"
# The working is in a component's own tree, where the baseline has KaTeX.
_LAST_FORMULA = """[...(window.working ?? document.querySelector('[data-testid=stColumn]'))
    .querySelectorAll('.formula, .katex-display')].at(-1).textContent"""


def open_page(page, name):
    """By its address, since the baseline's sidebar differs."""
    page.goto(urljoin(page.url, name))
    settle(page)


def open_demo(page):
    open_page(page, "demo")
    page.wait_for_timeout(10_000)
    page.get_by_role("textbox", name="Parent").fill(PARENT)
    box = page.get_by_role("textbox", name="Comment", exact=True)
    box.focus()
    settle(page)
    return box


def seconds_to_score(page, last_input, condition):
    """From the last input or, where the Demo is a form as it once was, from a click on Score."""
    enter = partial(page.keyboard.insert_text, last_input)
    if not page.get_by_test_id("stForm").count():
        return seconds_until(page, "input", enter, condition)
    enter()
    score = page.get_by_role("button", name="Score", exact=True)
    return seconds_until(page, "click", score.click, condition)


@contextmanager
def first_score(side):
    def paste_on_a_new_server():
        with side.at_home() as page:
            open_demo(page)
            return seconds_to_score(page, f"{COMMENT} {ENDINGS[0]}", _SCORES)

    yield paste_on_a_new_server


@contextmanager
def later_score(side):
    """The last two words are typed at speed, so the last key may meet work on an earlier one."""
    rounds = itertools.count()

    def type_an_ending():
        number = next(rounds)  # It starts the text, so that none comes twice.
        start, ending = f"{number}{COMMENT} ", ENDINGS[number % len(ENDINGS)]
        box.fill(start)
        page.wait_for_timeout(1000)
        box.press_sequentially(ending[:-1], delay=KEY_MS)
        seconds = seconds_to_score(page, ending[-1], f"{_SCORES} && {_WORDS} == '{start}{ending}'")
        settle(page)
        return seconds

    with side.at_home() as page:
        box = open_demo(page)
        type_an_ending()
        yield type_an_ending


@contextmanager
def paradox_click(side):
    def turn_a_rating():
        page.wait_for_timeout(1000)
        page.evaluate(f"window.before = {_LAST_FORMULA}")
        rating = page.get_by_role("button", name="0", exact=True).first
        seconds = seconds_until(page, "click", rating.click, f"{_LAST_FORMULA} != window.before")
        settle(page)
        return seconds

    with side.at_home() as page:
        open_page(page, "paradox")
        formula = page.locator(".formula, .katex-display").first
        formula.evaluate("(first) => window.working = first.closest('.working')")
        turn_a_rating()
        yield turn_a_rating
