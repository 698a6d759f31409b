"""Three annotators rate a thread with features, a researcher adjudicates, and the labels export."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from cctk.services.annotation import invites
from cctk.services.study import adjudication, dataset, studies
from cctk.services.transfer import imports
from tests import threads_corpus
from tests.browser.card import begin, shown, wait_until_saved
from tests.harness import settle
from tests.threads_corpus import ROWS

TEXTS = {row[1]: row[3] for row in ROWS}
SARCASM, INSULT = "a", "f"


@pytest.fixture
def study(workspace, tmp_path):
    path = threads_corpus.write(tmp_path / "comments.csv", labelled=False)
    imports.import_files(workspace, "news", [path], imports.ImportOptions(scheme="detoxis"))
    return studies.get(workspace, "news")


def read_the_long_thread(page):
    expect(page.get_by_test_id("parent")).to_have_text(TEXTS["0_004"])
    expect(page.get_by_test_id("earlier")).to_have_text(TEXTS["0_003"])
    expect(page.get_by_text(TEXTS["0_001"])).to_be_hidden()
    page.keyboard.press("m")
    expect(page.locator("details .text")).to_have_text([TEXTS["0_001"], TEXTS["0_002"]])
    expect(page.get_by_text(TEXTS["0_001"])).to_be_visible()


def rate_all(page, keys_for_the_jibe, note=""):
    for _ in ROWS:
        text = shown(page)
        if text == TEXTS["0_005"]:
            read_the_long_thread(page)
        if text == TEXTS["0_003"] and note:
            page.keyboard.type(f"n{note}\n")
        keys = {TEXTS["0_003"]: keys_for_the_jibe, TEXTS["0_005"]: f"{INSULT}3"}
        page.keyboard.type(keys.get(text, "0"))
    expect(page.get_by_test_id("done")).to_be_visible()


def test_a_thread_is_rated_adjudicated_and_exported(study, server, new_page, cli, tmp_path):
    answers = [(f"{SARCASM}1", "It answers a plain fact."), ("0", ""), (f"{INSULT}0", "")]
    for invite, answer in zip(invites.personal(study, 3, None), answers, strict=True):
        rate_all(begin(new_page(), server.url + invite.path), *answer)

    page = new_page()
    page.goto(f"{server.url}/adjudicate")
    expect(page.get_by_text("differ on 1 of 8 rated comments")).to_be_visible()
    expect(page.get_by_text("It answers a plain fact.")).to_be_visible()
    settle(page)
    page.get_by_test_id("stForm").get_by_text("sarcasm").click()
    page.get_by_test_id("stForm").get_by_text("1 mildly toxic").click()
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_text("Settled: 1. Open: 0.")).to_be_visible()

    for kind in ("labels", "ratings"):
        assert cli("export", "news", kind, "--out", str(tmp_path / f"{kind}.csv")).status == 0
    labels = pd.read_csv(tmp_path / "labels.csv", index_col="comment_id")
    columns = [f"{name}_context" for name in ("label", "level", "source", "sarcasm", "insult")]
    assert labels.loc["0_003", columns].tolist() == [1, 1, "adjudication", 1, 0]
    assert labels.loc["0_005", columns].tolist() == [1, 3, "ratings", 0, 1]
    assert labels["label_context"].sum() == 2
    ratings = pd.read_csv(tmp_path / "ratings.csv", index_col="comment_id")
    kept = ratings.loc["0_003", ["code", "sarcasm", "insult"]].to_numpy().tolist()
    assert kept == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]


def test_features_and_notes_outlast_undo_and_a_lost_connection(study, server, new_page):
    page = begin(new_page(), server.url + invites.personal(study, 1, None)[0].path)
    first, context, address = shown(page), page.context, page.url
    context.set_offline(True)
    page.keyboard.type(f"{SARCASM}{INSULT}nUnsure\n1")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    page.keyboard.type("u")
    expect(page.locator("[aria-pressed=true]")).to_have_count(2)
    page.keyboard.type(f"{SARCASM}2")
    page.close()
    context.set_offline(False)
    page = begin(context.new_page(), address)
    wait_until_saved(page)

    data = dataset.load(study)
    [case] = adjudication.cases(data, "context", adjudication.docket(data, "context").index)
    [rating] = case.ratings
    assert (case.text, rating.code, rating.features, rating.note) == (
        first,
        2,
        ["insult"],
        "Unsure",
    )
    page.keyboard.type("u")
    expect(page.locator("[aria-pressed=true]")).to_have_text("Finsult")
    expect(page.get_by_text("Your note: Unsure")).to_be_visible()
