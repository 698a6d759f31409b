"""What is in sight on the card, by the browser's own geometry."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from cctk.services.annotation import documents
from tests import threads_corpus
from tests.browser.card import ratings
from tests.factories import shared_file

LAPTOP, PHONE = (1366, 657), (360, 640)
SIZES = [LAPTOP, PHONE, (320, 480), (640, 320), (768, 1024)]

# Waits for a comment to be painted. A point is in sight if nothing clips or covers it.
LOOK = """async () => {
    const find = (name) => document.querySelector(`[data-testid=${name}]`);
    const paint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    do await paint(); while (!find("comment"));
    const shows = (node, box) => [box.top + 3, box.bottom - 3].every(
        (y) => node.contains(document.elementFromPoint(box.left + box.width / 2, y)));
    const isInSight = (node) => shows(node, node.getBoundingClientRect());
    const describe = (node) => {
        const text = node.lastChild, range = new Range();
        const ends = [text.data.search(/\\S/), text.data.trimEnd().length - 1];
        const [first, last] = ends.map((at) => {
            range.setStart(text, at);
            range.setEnd(text, at + 1);
            return range.getBoundingClientRect();
        });
        const pane = node.closest(".pane");
        return {
            text: node.textContent,
            top: first.top,
            start: shows(node, first),
            end: shows(node, last),
            more: isInSight(pane.querySelector(".more.below")),
            label: isInSight(node.closest(".block, .pane").querySelector("h2")),
        };
    };
    const page = document.documentElement;
    return {
        comment: describe(find("comment")),
        parent: find("parent") && describe(find("parent")),
        codes: [...document.querySelectorAll("#question, .codes button")].every(isInSight),
        fits: page.scrollWidth <= innerWidth && page.scrollHeight <= innerHeight,
    };
}"""


def sized(size):
    return {"viewport": {"width": size[0], "height": size[1]}}


def look(page):
    """Checks what must hold whenever a comment has just appeared."""
    seen = page.evaluate(LOOK)
    for block in filter(None, (seen["parent"], seen["comment"])):
        assert (block["start"], block["label"]) == (True, True), seen
        assert block["end"] or block["more"], seen
    assert not seen["parent"] or seen["parent"]["top"] < seen["comment"]["top"]
    assert seen["fits"]
    return seen


def read_on(page, name):
    """Presses Space until the text's end is in sight, and its pane no longer offers more."""
    for _ in range(200):
        seen = page.evaluate(LOOK)
        if seen[name]["end"] and not seen[name]["more"]:
            return seen
        page.keyboard.press("Space")
    pytest.fail(f"the end of the {name} cannot be reached: {seen}")


@pytest.fixture(scope="module")
def real_pairs():
    """150 comments with their parents: the longest of each, those of most lines, and a sample."""
    wikipedia = pd.read_csv(shared_file("cat/gc.csv"), keep_default_na=False)
    chat = pd.read_csv(shared_file("convabuse/ratings.csv"), keep_default_na=False)
    chat = chat.rename(columns={"user": "text", "agent": "parent"})
    pairs = pd.concat([wikipedia, chat], ignore_index=True)[["text", "parent"]]
    pairs = pairs[(pairs.map(str.strip) != "").all(axis=1)]
    lengths, lines = pairs.map(len), pairs.map(lambda text: text.count("\n"))
    measures = [lengths.text, lengths.parent, lengths.sum(axis=1), lines.text, lines.parent]
    extremes = [pairs.loc[measure.nlargest(20).index] for measure in measures]
    chosen = pd.concat([*extremes, pairs.sample(150, random_state=0)])
    return chosen.drop_duplicates("text").head(150).assign(title="Talk: a page of Wikipedia")


@pytest.mark.parametrize("scheme", ["cctk", "detoxis"])
@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=str)
def test_real_comments_are_in_sight_when_rated(import_study, open_card, real_pairs, size, scheme):
    page = open_card(study := import_study(real_pairs, scheme), "context", **sized(size))
    pressed = []
    for n in range(150):
        seen = look(page)
        assert seen["parent"]
        assert seen["codes"], seen
        page.keyboard.press(str(n % 4))
        pressed.append((seen["comment"]["text"], n % 4))
    expect(page.get_by_test_id("done")).to_be_visible()
    assert ratings(study, page) == pressed


def long_text(name, length):
    return f"{name} begins. {'These words go on and on. ' * (length // 26)}{name} ends."


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_a_long_parent_is_read_first_and_whole_above_the_reply(import_study, open_card, size):
    pair = {"text": "\n" * 40 + long_text("Reply", 1500), "parent": long_text("Parent", 1300)}
    study = import_study(pd.DataFrame([pair]).assign(title=long_text("Title", 300)))
    page = open_card(study, "context", **sized(size))
    seen = look(page)
    assert seen["codes"]
    assert (seen["parent"]["more"], seen["comment"]["more"]) == (True, True)
    assert read_on(page, "parent")["comment"]["start"]
    assert read_on(page, "comment")["comment"]["label"]


def test_the_most_that_a_study_can_show_leaves_the_reply_in_sight(import_study, open_card):
    codes = [
        f'{{code = {n}, name = "degree number {n}", definition = "d", meaning = "{meaning}"}}'
        for n, meaning in enumerate(["non_toxic"] * 5 + ["toxic"] * 5)
    ]
    features = [f'{{name = "a rather long feature {n}", definition = "d"}}' for n in range(20)]
    scheme = 'name = "most"\nquestion = "How toxic is it?"\nlabel_rule = "median"\n'
    scheme += f"codes = [{', '.join(codes)}]\nfeatures = [{', '.join(features)}]\n"
    thread = [(f"c{n}", f"c{n - 1}" if n else "", long_text(f"Post {n}", 900)) for n in range(6)]
    comments = pd.DataFrame(thread, columns=["comment_id", "parent_id", "text"])
    page = open_card(import_study(comments, scheme, whole_thread=True), "context", **sized(PHONE))
    page.context.set_offline(True)
    for size in [PHONE, *SIZES]:
        look(page)
        page.keyboard.press("m")
        page.set_viewport_size(sized(size)["viewport"])
        page.keyboard.press("o")
        expect(page.locator("[aria-pressed=true]")).to_be_in_viewport(ratio=0.9)
        assert page.evaluate(LOOK)["comment"]["start"]
        if size != SIZES[-1]:
            page.keyboard.press("1")


def test_five_codes_stand_in_one_row_or_in_even_ones(import_study, open_card):
    study = import_study(pd.DataFrame({"text": ["one"]}), threads_corpus.FIVE_CODES)
    page = open_card(study, **sized(LAPTOP))
    for size, rows in [(LAPTOP, [5]), (PHONE, [3, 2])]:
        page.set_viewport_size(sized(size)["viewport"])
        tops = [button.bounding_box()["y"] for button in page.locator(".codes button").all()]
        assert pd.Series(tops).value_counts(sort=False).tolist() == rows


def test_the_key_list_has_m_for_those_who_can_use_it(import_study, open_card):
    thread = {"comment_id": list("abcde"), "parent_id": ["", *"abcd"], "text": list("abcde")}
    study = import_study(pd.DataFrame(thread), arms=("no_context", "context"))
    for arm, listed in [("context", 1), ("no_context", 0)]:
        page = open_card(study, arm)
        page.keyboard.press("g")
        expect(page.locator("dialog .keys")).to_be_visible()
        expect(page.locator("dialog .keys").get_by_text("M", exact=True)).to_have_count(listed)


def test_guidelines_are_formatted_and_load_nothing(new_study, open_card, new_page, server):
    image = f'![x]({server.url}/loaded) <img src="{server.url}/loaded">'
    documents.save(study := new_study(), {"guidelines": f"# Rules\n- **Never** guess\n- {image}"})
    page, requested = new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    open_card(study, page=page).keyboard.press("g")
    expect(page.get_by_role("heading", name="Rules", exact=True)).to_be_visible()
    expect(page.get_by_role("listitem")).to_have_text(["Never guess", image])
    expect(page.locator("li strong")).to_have_text("Never")
    assert not [url for url in requested if "loaded" in url]
