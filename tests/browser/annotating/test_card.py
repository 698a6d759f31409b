"""Rating on the card, from a link to the last screen."""

import re

from playwright.sync_api import expect

from cctk.services.annotation import checks, documents, invites, people, preview
from cctk.services.study import setup, studies
from cctk.services.transfer import restore
from tests.browser.card import begin, rate, ratings, shown, wait_until_saved
from tests.crowd import stored

# Presses keys on a timer inside the page, and notes what was on screen at each.
FAST_KEYS = """async (count) => {
    const pressed = [];
    for (let n = 0; n < count; n++) {
        pressed.push([document.querySelector("[data-testid=comment]")?.textContent, n % 4]);
        const press = new KeyboardEvent("keydown", { key: `${n % 4}`, bubbles: true });
        document.activeElement.dispatchEvent(press);
        await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return pressed;
}"""


def test_forty_keys_at_twenty_a_second_land_on_the_right_comments(new_study, open_card):
    page = open_card(study := new_study())
    pressed = [tuple(pair) for pair in page.evaluate(FAST_KEYS, 40)]
    assert len({text for text, _ in pressed}) == 40
    assert ratings(study, page) == pressed


def test_nothing_is_lost_when_the_server_is_killed(new_study, open_card, server):
    page = open_card(study := new_study())
    expected = [(rate(page, n % 4), n % 4) for n in range(5)]
    server.kill()
    expected += [(rate(page, n % 4), n % 4) for n in range(6)]
    expect(page.get_by_role("status")).to_contain_text("cannot be reached")
    page.keyboard.press("r")
    expect(page.get_by_role("button", name=re.compile(f"^{expected[-1][0]} "))).to_contain_text(
        "not yet saved"
    )
    page.keyboard.press("Escape")
    server.start()
    assert ratings(study, page) == expected
    assert shown(page) not in dict(expected)


def test_ratings_made_offline_outlive_their_tab(new_study, open_card):
    page = open_card(study := new_study())
    context, address = page.context, page.url
    context.set_offline(True)
    expected = [(rate(page, 2), 2) for _ in range(3)]
    expect(page.get_by_text("3 not yet saved")).to_be_visible()
    page.close()
    context.set_offline(False)
    page = begin(context.new_page(), address)
    assert shown(page) not in dict(expected)
    assert ratings(study, page) == expected


def test_a_lost_or_false_acknowledgement_doubles_and_loses_nothing(new_study, open_card):
    page = open_card(study := new_study())
    faults = [lambda route: (route.fetch(), route.abort()), lambda route: route.fulfill(json={})]

    def disturb(route):
        is_rating = route.request.post_data_json["answers"]
        faults.pop()(route) if faults and is_rating else route.continue_()

    page.route("**/exchange", disturb)
    text = rate(page, 3)
    assert ratings(study, page) == [(text, 3)]
    assert not faults


def test_a_held_key_and_a_double_click_rate_once(new_study, open_card):
    page = open_card(study := new_study())
    first = shown(page)
    for _ in range(5):
        page.keyboard.down("2")
    page.keyboard.up("2")
    second = shown(page)
    page.get_by_role("button", name="unsure").dblclick()
    third = shown(page)
    page.keyboard.press("Space")
    page.get_by_role("button", name="unsure").focus()
    for _ in range(5):
        page.keyboard.down("Enter")
    assert ratings(study, page) == [(first, 2), (second, 1), (third, 1)]


def test_of_two_tabs_the_first_answer_stands(new_study, open_card):
    page = open_card(study := new_study())
    other = begin(page.context.new_page(), page.url)
    text = rate(page, 2)
    wait_until_saved(page)
    assert rate(other, 0) == text
    expect(other.get_by_role("status")).to_contain_text("first answer stands")
    assert ratings(study, other) == [(text, 2)]


def test_undo_change_and_skip_by_keyboard(new_study, open_card):
    page = open_card(study := new_study(4))
    first, second = rate(page, 0), rate(page, 0)
    page.keyboard.press("u")
    assert rate(page, 3) == second
    wait_until_saved(page)
    page.reload()
    third = shown(page)
    for key in ("r", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert rate(page, 1) == first
    assert shown(page) == third
    page.keyboard.press("s")
    page.keyboard.type("2 us")
    page.keyboard.press("Enter")
    last = rate(page, 2)
    expect(page.get_by_test_id("done")).to_be_visible()
    assert dict(ratings(study, page)) == {first: 1, second: 3, last: 2}
    assert people.skips(study)[["text", "note"]].to_numpy().tolist() == [[third, "2 us"]]


def test_without_context_nothing_else_reaches_the_browser(new_study, open_card, new_page, server):
    study, page, received, sockets = new_study(3), new_page(), [], []
    page.route("**/*", lambda route: _record(route, received))
    page.on("websocket", lambda socket: sockets.append(socket))
    open_card(study, page=page)
    for code in range(3):
        rate(page, code)
    wait_until_saved(page)
    for path in ("/", "/dataset", preview.path(study, "context")):
        page.goto(server.url + path)
        expect(page.get_by_test_id("done")).to_be_visible()
    assert any("comment 2" in body for body in received)
    assert not [body for body in received if re.search(r"parent|context|title \d", body)]
    assert not sockets

    page = open_card(study, "context")
    expect(page.get_by_test_id("parent")).to_have_text(shown(page).replace("comment", "parent"))


def _record(route, bodies):
    response = route.fetch()
    bodies.append(response.text())
    route.fulfill(response=response)


def test_a_comment_that_was_never_leased_cannot_be_rated(new_study, open_card, server):
    page = open_card(study := new_study())
    answers = [{"item": item, "revision": 0, "state": "rated", "code": 3} for item in (0, 21, 60)]
    batch = {"annotator": page.url.rpartition("=")[2], "answers": answers}
    reply = page.request.post(f"{server.url}/annotate/exchange", data=batch).json()
    assert (reply["results"], stored(study)) == (["refused"] * 3, [])


def test_any_text_shows_as_typed_on_a_phone(new_study, open_card, new_page, server):
    markup = (
        f'<img src="{server.url}/loaded"> ![x]({server.url}/loaded) **a**\n  <script>1</script>'
    )
    texts = [markup, "שלום, עולם!", "W" * 10_000]
    page = new_page(viewport={"width": 320, "height": 600}, has_touch=True, is_mobile=True)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    open_card(study := new_study(texts=texts), page=page)
    for _ in texts:
        is_rtl = page.get_by_test_id("comment").evaluate("node => node.matches(':dir(rtl)')")
        assert is_rtl == (shown(page) == texts[1])
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert shown(page) in texts
        expect(page.get_by_role("button", name="very toxic")).to_be_in_viewport(ratio=1)
        page.wait_for_timeout(600)  # Or it would be a double tap.
        page.get_by_role("button", name="very toxic").tap()
    assert sorted(ratings(study, page)) == sorted((text, 3) for text in texts)
    assert not [url for url in requested if "loaded" in url]


def test_blur_a_break_and_stopping(new_study, open_card, new_page):
    page = new_page()
    page.clock.install()
    open_card(study := new_study(blur=True, break_minutes=1), page=page)
    expect(page.get_by_test_id("comment")).not_to_have_css("filter", "none")
    text = rate(page, 3)  # That only reveals it.
    expect(page.get_by_test_id("comment")).to_have_css("filter", "none")
    wait_until_saved(page)
    page.clock.fast_forward("01:30")
    assert rate(page, 1) == text
    expect(page.get_by_role("dialog")).to_contain_text("reading for 1 minute.")
    page.get_by_role("button", name="Stop for now").click()
    expect(page.get_by_test_id("done")).to_contain_text("You have stopped")
    assert ratings(study, page) == [(text, 1)]
    page.get_by_role("button", name="Go on rating").click()
    assert shown(page) != text


def test_qualification_and_the_way_back_to_prolific(new_study, open_card):
    study = new_study(1, completion_codes={"finished": "FIN"})
    why = {"no_context": "It is polite."}
    checks.add(study, [checks.Check("qualification", "known", "", "", {"no_context": [0]}, why)])
    page = open_card(study, query="?PROLIFIC_PID=pid&STUDY_ID=s&SESSION_ID=x")
    assert rate(page, 0) == "known"
    expect(page.get_by_role("dialog")).to_contain_text("It is polite.")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("comment")).to_have_text("comment 0")
    rate(page, 2)
    link = page.get_by_role("link", name="Return to Prolific")
    expect(link).to_have_attribute("href", re.compile(r"\?cc=FIN$"))
    assert people.to_approve(study) == ["pid"]


def test_declining_stores_nobody(new_study, new_page, server):
    study, page = new_study(completion_codes={"no_consent": "NOPE"}), new_page()
    page.goto(f"{server.url}{invites.open_link(study).path}?PROLIFIC_PID=declines")
    page.get_by_role("button", name="I do not agree").click()
    expect(page.get_by_test_id("done")).to_contain_text("NOPE")
    assert len(people.table(study)) == 0


def test_changed_guidelines_are_shown_before_the_next_comment(new_study, open_card):
    page = open_card(study := new_study())
    wait_until_saved(page)
    documents.save(study, {"guidelines": "Read twice."})
    text = rate(page, 1)
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("Read twice.")).to_be_visible()
    page.get_by_test_id("start").click()
    assert ratings(study, page) == [(text, 1)]


def test_one_browser_takes_part_in_two_studies(new_study, open_card):
    one, two = new_study(texts=["in one"]), new_study(texts=["in two"])
    first = open_card(one)
    second = open_card(two, page=first.context.new_page())
    first.reload()
    assert (rate(first, 1), rate(second, 2)) == ("in one", "in two")
    assert (ratings(one, first), ratings(two, second)) == ([("in one", 1)], [("in two", 2)])


def test_a_researcher_previews_and_signs_out_of_a_link(new_study, open_card, new_page, server):
    study, page = new_study(2), new_page()
    begin(page, server.url + preview.path(study, "context"))
    expect(page.get_by_test_id("parent")).to_have_text("parent 0")
    assert [rate(page, 0), rate(page, 1)] == ["comment 0", "comment 1"]
    expect(page.get_by_test_id("done")).to_contain_text("Nothing was stored")
    setup.change(study, design="counterbalanced")
    begin(page, server.url + preview.path(study, "no_context"))
    expect(page.get_by_test_id("parent")).to_have_count(0)
    rate(page, 0)
    page.get_by_role("button", name="Start the second part").click()
    expect(page.get_by_test_id("parent")).to_have_text("parent 1")
    rate(page, 0)
    expect(page.get_by_test_id("done")).to_contain_text("Nothing was stored")
    assert len(people.table(study)) == 0

    open_card(study, page=page).get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Monitor").first).to_be_visible()


def test_a_correction_that_a_closed_study_refuses_is_not_shown_as_saved(new_study, open_card):
    page = open_card(study := new_study(1))
    rate(page, 0)
    page.get_by_role("button", name="Recent ratings").click()
    studies.set_state(study, "closed")
    page.locator(".recent").click()
    rate(page, 3)
    expect(page.get_by_test_id("done")).to_contain_text("not accepted")
    page.get_by_role("button", name="Recent ratings").click()
    expect(page.locator(".recent strong")).to_have_text("non-toxic")


def test_an_open_card_asks_again_for_what_a_restore_lost(new_study, open_card, server, tmp_path):
    page = open_card(study := new_study(2))
    study.workspace.back_up(tmp_path / "backup.zip")
    lost = rate(page, 0)
    wait_until_saved(page)
    server.kill()
    restore.restore(study.workspace, tmp_path / "backup.zip")
    server.start()
    kept = rate(page, 2)
    assert rate(page, 3) == lost
    assert ratings(study, page) == [(kept, 2), (lost, 3)]
