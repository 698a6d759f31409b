"""The demo, in Chromium."""

import re

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from cctk.models.config import RunConfig
from cctk.services.runs import run_queue
from cctk.services.scoring import saved_models
from cctk.services.study import access
from cctk.services.workspace import accounts
from cctk.store.tables.studies import studies
from tests.browser.researcher import NAME, PASSWORD
from tests.harness import go_to, settle, wait_until
from tests.toy_comments import toy_study, trained


def test_the_demo(workspace, server, new_page, tmp_path):
    [run] = trained(toy_study(workspace), RunConfig("ca-tfidf", folds=1))
    text, parent = "<b>thanks</b> friend", "you stupid idiot"
    expected = saved_models.of(run).predict_here([text, text], ["", parent])
    page = new_page()
    page.goto(f"{server.url}/demo")
    page.get_by_role("textbox", name="Parent").fill(parent)
    page.get_by_role("textbox", name="Comment").fill(text)
    expect(page.locator(".cctk-probability b")).to_have_text([f"{p:.2f}" for p in expected])
    expect(page.locator(".cctk-words")).to_have_text([parent, text])
    rude = page.locator(".cctk-words span", has_text="idiot")
    expect(rude).to_have_css("background-color", re.compile(r"rgba\(194, 71, 127, 0\.\d"))

    page.get_by_text("Presentation").click()
    expect(page.locator(".cctk-blurred")).to_have_css("filter", "blur(7px)")
    expect(page.get_by_role("textbox", name="Comment")).to_have_css("filter", "blur(7px)")
    settle(page)
    page.locator(".cctk-blurred").click()
    expect(page.locator(".cctk-blurred")).to_have_css("filter", "none")
    page.get_by_role("button", name="Draw a switched comment").click()
    expect(page.get_by_text("From a test part")).to_be_visible()

    pd.DataFrame({"text": [text], "parent": [parent]}).to_csv(tmp_path / "in.csv", index=False)
    page.get_by_role("tab", name="A file").click()
    expect(page).to_have_url(re.compile("demo_tab"))
    settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "in.csv")
    page.get_by_role("button", name="Score the file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the predictions").click()
    assert pd.read_csv(download.value.path())["probability"][0] == pytest.approx(expected[1])
    page.get_by_role("tab", name="One comment").click()
    expect(page.get_by_text("From a test part")).to_be_visible()
    drawn = page.get_by_role("textbox", name="Comment", exact=True).input_value()
    assert drawn not in ("", text)
    go_to(page, "Results")
    go_to(page, "Demo")
    expect(page.get_by_role("textbox", name="Comment", exact=True)).to_have_value(drawn)
    expect(page.locator(".cctk-words").last).to_have_text(drawn)
    page.reload()
    expect(page.locator(".cctk-people")).to_contain_text("With context: 3 × toxic")


def test_a_restart_sets_no_figure_beside_what_it_was_not_for(workspace, server, new_page):
    study = toy_study(workspace, 60)
    trained(study, RunConfig("tfidf", folds=1))
    with study.db.write() as tx:
        tx.execute(update(studies).values(origin="sample"))
    demo, lab = new_page(), new_page()
    demo.goto(f"{server.url}/demo")
    box = demo.get_by_role("textbox", name="Comment")
    expect(demo.locator(".cctk-people")).to_be_visible()
    box.fill("my own words")
    expect(demo.locator(".cctk-words")).to_have_text("my own words")
    lab.goto(f"{server.url}/paradox")
    cell = lab.get_by_title("Annotator 1, comment 1").first
    cell.click()
    expect(lab.get_by_role("heading", name="Your own")).to_be_visible()
    settle(lab)

    server.kill()
    # The lab was sent the working of one more click. It shows no figure after a second.
    alpha = lab.locator("dd").nth(3)
    lab.get_by_title("Annotator 2, comment 1").first.dispatch_event("click")
    expect(alpha).to_have_text("−0.08")
    lab.get_by_title("Annotator 3, comment 1").first.dispatch_event("click")
    expect(alpha).to_be_hidden()
    box.fill("my own words too")
    expect(demo.locator(".cctk-fault")).to_contain_text("does not answer")
    expect(demo.locator(".cctk-probability b")).to_be_hidden()
    server.start()
    expect(lab.get_by_role("heading", name="Scattered")).to_be_visible()
    expect(cell).to_have_text("0")
    expect(alpha).to_have_text("−0.09")
    expect(demo.locator(".cctk-probability b")).to_be_visible()
    expect(demo.locator(".cctk-words:has(span)")).to_have_text("my own words too")
    expect(box).to_have_value("my own words too")


def test_a_visitor_types(workspace, server, new_page):
    other = access.set_open_to_visitors(toy_study(workspace, 10, name="other"), True)
    study = access.set_open_to_visitors(toy_study(workspace, 60), True)
    run, doomed = trained(study, RunConfig("tfidf", folds=1), RunConfig("bow", folds=1))
    accounts.add(workspace, NAME, PASSWORD)
    page = new_page()
    page.goto(f"{server.url}/demo")
    box, score = page.get_by_role("textbox", name="Comment"), page.locator(".cctk-probability b")

    def expect_scored(text):
        expect(score).to_be_visible()
        [expected] = saved_models.of(run).predict_here([text], [""])
        assert (score.text_content(), box.input_value()) == (f"{expected:.2f}", text)
        expect(page.locator(".cctk-words:has(span)")).to_have_text(text)

    children = psutil.Process(server.process.pid).children
    [inference] = wait_until(
        lambda: [child for child in children() if "cctk.worker.inference" in child.cmdline()]
    )
    box.fill("thanks")
    expect(score).to_have_count(2)
    run_queue.delete(doomed)
    box.press_sequentially(" friend")
    expect(score).to_have_count(1)
    expect_scored("thanks friend")

    inference.suspend()
    box.press("Home")
    page.keyboard.type("you stupid ")
    assert score.is_hidden()
    inference.resume()
    page.keyboard.type("idiot, ", delay=40)  # Answers arrive between these keys.
    expect_scored("you stupid idiot, thanks friend")

    page.reload()
    expect_scored("you stupid idiot, thanks friend")
    assert "idiot" not in page.url + server.log
    box.fill(long := "idiot " * 30 + "friend")  # Its words wait for a pause.
    expect_scored(long)

    settle(page)
    access.set_open_to_visitors(study, False)
    page.get_by_role("button", name="Draw a switched comment").click()
    expect(page.get_by_text(f"This is “{other.name}”")).to_be_visible()
    expect(box).to_have_count(0)
