"""What the card shows is what is stored, and no key changes what it does not show."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from cctk.services.annotation import invites, people
from cctk.services.study import setup, studies
from cctk.services.transfer import restore
from cctk.store.tables.ratings import ratings as ratings_table
from tests.browser.card import begin, press, rate, ratings, shown, wait_until_saved
from tests.crowd import stored, text_of

INSULT, SARCASM = "f", "a"


def reopen_latest(page):
    page.keyboard.press("r")
    page.locator(".recent").first.click()


def marks(study, page):
    wait_until_saved(page)
    query = select(ratings_table.c["code", "features", "note"])
    with study.db.read() as tx:
        return [tuple(row) for row in tx.execute(query.filter_by(study_pk=study.pk))]


@pytest.fixture
def with_features(import_study):
    return import_study(pd.DataFrame({"text": ["one", "two", "three"]}))


@pytest.mark.parametrize("ending", ["paused", "stopped", "All done"])
def test_no_key_changes_a_rating_from_a_last_screen(new_study, open_card, ending):
    page = open_card(study := new_study(2 if ending == "All done" else 5))
    expected = [(rate(page, 1), 1)]
    wait_until_saved(page)
    if ending == "paused":
        studies.set_state(study, "paused")
    expected.append((rate(page, 2), 2))
    if ending == "stopped":
        press(page, "Stop")
    expect(page.get_by_test_id("done")).to_contain_text(ending)
    page.keyboard.type("uu3s\nn")
    page.reload()  # Whatever was queued is sent before a screen shows.
    assert ratings(study, page) == expected


def test_an_undo_that_meets_a_pause_leaves_its_comment_on_screen(new_study, open_card):
    page = open_card(study := new_study())
    text = rate(page, 1)
    wait_until_saved(page)
    studies.set_state(study, "paused")
    page.keyboard.press("u")
    assert ratings(study, page) == []
    assert rate(page, 2) == text
    expect(page.get_by_test_id("done")).to_contain_text("paused")
    assert ratings(study, page) == [(text, 2)]


def test_space_after_a_click_presses_nothing(new_study, open_card):
    page = open_card(study := new_study())
    expected = [(rate(page, code), code) for code in range(3)]
    press(page, "Undo")
    page.keyboard.type("  \n")
    press(page, "Skip")
    page.keyboard.press("Escape")
    page.keyboard.type("  ")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (shown(page), ratings(study, page)) == (expected[2][0], expected[:2])


@pytest.mark.parametrize("filler", [0, 49])
def test_an_offline_device_overwrites_nothing_of_another(new_study, new_page, server, filler):
    """With the filler, a correction is sent in a later batch than the answer that it corrects."""
    study = new_study()
    link = server.url + invites.personal(study, 1, "no_context")[0].path
    first, second = begin(new_page(), link), begin(new_page(), link)
    first.context.set_offline(True)
    x = rate(first, 0)
    first.keyboard.type("u0" * (filler // 2) + "u1")
    y = rate(first, 0)
    first.keyboard.press("u")
    assert [rate(second, 3), rate(second, 3)] == [x, y]
    wait_until_saved(second)
    first.context.set_offline(False)
    expect(first.get_by_role("status")).to_contain_text("first answer stands")
    assert ratings(study, first) == [(x, 3), (y, 3)]
    expect(first.locator("[aria-current=true]")).to_contain_text("very toxic")
    first.keyboard.press("Escape")
    rate(first, 1)
    wait_until_saved(first)
    expect(first.get_by_role("status")).to_contain_text("first answer stands")
    press(first, "OK")
    expect(first.get_by_role("status")).to_be_empty()


def test_answers_that_the_released_card_queued_are_stored(new_study, open_card, server):
    page = open_card(study := new_study())
    name = page.url.rpartition("=")[2]
    reply = page.request.post(f"{server.url}/annotate/exchange", data={"annotator": name}).json()
    x, y = reply["items"][:2]
    given = {"state": "rated", "features": [], "note": "", "seconds": 1.5}
    queued = [
        {"item": x["id"], "revision": 0, "code": 0, **given},
        {"item": x["id"], "revision": 1, "state": "unanswered"},
        {"item": x["id"], "revision": 2, "code": 2, **given},
        {"item": y["id"], "revision": 0, "code": 1, **given},
    ]
    for at, answer in enumerate(queued):
        key = f"cctk:answer:{name}:{answer['item']}:{answer['revision']}:0.5"
        entry = [key, json.dumps({"at": at, "answer": answer})]
        page.evaluate("([key, value]) => localStorage.setItem(key, value)", entry)
    page.reload()
    assert ratings(study, page) == [(text_of(x), 2), (text_of(y), 1)]


def test_a_tab_sends_what_a_closed_one_left(new_study, open_card):
    page = open_card(study := new_study())
    other = begin(page.context.new_page(), page.url)
    other.route("**/exchange", lambda route: route.abort())
    expected = [(rate(other, 2), 2) for _ in range(3)]
    other.close()
    rate(page, 2)
    assert ratings(study, page) == expected


def test_without_storage_the_card_does_not_claim_to_keep_answers(new_study, open_card, new_page):
    page = new_page()
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    open_card(study := new_study(), page=page).context.set_offline(True)
    text = rate(page, 1)
    expect(page.get_by_role("status")).to_contain_text("Keep this page open")
    page.context.set_offline(False)
    assert ratings(study, page) == [(text, 1)]


def test_marks_on_a_reopened_rating_are_stored_unless_cancelled(with_features, open_card):
    page = open_card(with_features, "context")
    page.keyboard.type(f"{INSULT}2")
    reopen_latest(page)
    page.keyboard.type(f"{SARCASM}nHm\n")
    assert marks(with_features, page) == [(2, ["sarcasm", "insult"], "Hm")]
    press(page, "Cancel")
    assert marks(with_features, page) == [(2, ["insult"], None)]
    reopen_latest(page)
    page.keyboard.type(INSULT)
    press(page, "Stop")
    expect(page.get_by_test_id("done")).to_be_visible()
    assert marks(with_features, page) == [(2, [], None)]


def test_marks_outlast_a_reload_and_are_not_called_saved(with_features, open_card):
    page = open_card(with_features, "context")
    page.get_by_role("button", name="insult").dblclick()
    page.keyboard.type("nHm\n")
    page.reload()
    expect(page.get_by_test_id("saving")).to_have_text("Rate to save")
    expect(page.locator("[aria-pressed=true]")).to_have_text("Finsult")
    rate(page, 2)
    assert marks(with_features, page) == [(2, ["insult"], "Hm")]
    assert page.evaluate("Object.keys(localStorage).filter((key) => /draft/.test(key))") == []


def test_a_reopened_skip_keeps_its_note(new_study, open_card):
    page = open_card(study := new_study())
    skipped = shown(page)
    page.keyboard.type("sNot English\n")
    for leave in ("s\n", "Escape", "s\n"):
        wait_until_saved(page)
        following = shown(page)
        reopen_latest(page)
        assert shown(page) == skipped
        page.keyboard.press(leave) if leave == "Escape" else page.keyboard.type(leave)
        wait_until_saved(page)
        assert shown(page) == following
        assert people.skips(study)["note"].tolist() == ["Not English"]
        page.reload()


def test_the_counter_and_the_ratings_stay_within_the_cap(new_study, open_card):
    page = open_card(study := new_study(cap=2))
    page.keyboard.type("s\ns\n")
    rate(page, 0)
    wait_until_saved(page)
    page.context.set_offline(True)
    page.keyboard.press("r")
    page.locator(".recent").last.click()
    expect(page.get_by_test_id("progress")).to_have_text("1 of up to 2")
    page.keyboard.type("12")
    page.context.set_offline(False)
    press(page, "Recent ratings")
    expect(page.locator(".recent", has_text="skipped")).to_be_disabled()
    page.locator(".recent").first.click()
    expect(page.get_by_test_id("progress")).to_have_text("2 of up to 2")
    assert [code for _, code in ratings(study, page)] == [0, 1]


def test_reopening_a_rating_does_not_raise_the_counter(new_study, open_card):
    page = open_card(new_study(2))
    rate(page, 0)
    reopen_latest(page)
    expect(page.get_by_test_id("progress")).to_have_text("1 of up to 2")


def test_after_a_restore_no_rating_lands_on_another_comment(new_study, open_card, server, tmp_path):
    page = open_card(study := new_study(cap=1))
    study.workspace.back_up(tmp_path / "backup.zip")
    setup.change(study, cap=4)
    seen = {rate(page, 0): 0}
    wait_until_saved(page)
    shown(page)
    server.kill()
    restore.restore(study.workspace, tmp_path / "backup.zip")
    setup.change(study, cap=4)
    server.start()
    # Another request has the restored server hand out the numbers that the card already holds.
    page.request.post(
        f"{server.url}/annotate/exchange", data={"annotator": page.url.rpartition("=")[2]}
    )
    for code in [1, 2, 3] * 3:
        page.locator("[data-testid=comment], [data-testid=done]").wait_for()
        if page.get_by_test_id("done").count():
            break
        seen[rate(page, code)] = code
        wait_until_saved(page)
    found = {text: code for _, text, code in stored(study)}
    assert len(found) == 4
    assert found.items() <= seen.items()
