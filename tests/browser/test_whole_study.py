"""One study, from a file to a ROC curve, as a researcher and two annotators go through it."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from cctk.services.runs import runs
from cctk.services.study import dataset, studies
from tests.browser import card
from tests.harness import go_to, settle, wait_until
from tests.toy_comments import TINY_BERT, sentences

NEW = {
    "comment_id": "new",
    "text": "Well, aren't you clever.",
    "parent": "I fixed the page myself.",
    "score:api": 0.3,
}


def write_files(folder):
    """Sixty comments rated in full, and one more that each arm has rated only once."""
    rude = [row % 3 == 0 for row in range(60)]
    comments = pd.DataFrame(
        {"comment_id": range(60), "text": sentences(rude), "parent": "What do you think?"}
    ).assign(title="Talk", **{"score:api": [0.2 + 0.6 * flag for flag in rude]})
    ratings = [
        comments.assign(arm=arm, annotator=f"{arm} {n}", code=[2 * flag for flag in rude])
        for arm in ("no_context", "context")
        for n in range(5)
    ]
    started = [
        pd.DataFrame([{**NEW, "title": "Talk", "arm": arm, "annotator": f"{arm} 0", "code": code}])
        for arm, code in (("no_context", 0), ("context", 1))
    ]
    pd.concat(ratings + started).to_csv(folder / "pilot.csv", index=False)
    return folder / "pilot.csv"


def choose(page, label, option):
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def start_and_import(page, file):
    for choice in ("Open the sample study", "Download the CAT data"):
        expect(page.get_by_role("button", name=choice)).to_be_visible()
    page.get_by_role("button", name="Import a file").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Would add 61 comments")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="See the agreement")).to_be_visible()


def invite(page, arm):
    choose(page, "Arm", arm)
    page.get_by_role("button", name="Make personal links").click()
    expect(page.get_by_text(f"personal: {arm}")).to_be_visible()
    settle(page)
    return page.get_by_test_id("stCode").last.inner_text().strip()


def try_the_card(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Preview: Context").click()
    opened.value.wait_for_url("**/preview/**")
    preview = card.begin(opened.value, opened.value.url)
    first = card.rate(preview, 3)
    expect(preview.get_by_test_id("comment")).not_to_have_text(first)
    preview.close()


def rate_in_both_arms(new_page, alone_link, context_link):
    alone = card.begin(new_page(), alone_link)
    expect(alone.get_by_test_id("parent")).to_have_count(0)
    assert card.rate(alone, 0) == NEW["text"]
    phone = new_page(has_touch=True, viewport={"width": 390, "height": 800})
    card.begin(phone, context_link)
    expect(phone.get_by_test_id("parent")).to_have_text(NEW["parent"])
    phone.wait_for_timeout(600)  # Any sooner, it would be the second half of a double tap.
    phone.get_by_role("button", name="very toxic").tap()
    for annotator in (alone, phone):
        expect(annotator.get_by_test_id("done")).to_be_visible()
    alone.goto(alone_link.partition("/join")[0] + "/agreement")
    expect(alone).to_have_url(re.compile("/annotate"))


def edit_the_toy_matrix(page):
    figures = page.get_by_role("definition")
    expect(figures.nth(3)).to_have_text(re.compile("[-−]0.09"))
    page.get_by_title("Annotator 4, comment 5").first.click()
    for place, value in enumerate(["0.72", "7", "7", "0"]):
        expect(figures.nth(place)).to_have_text(re.compile(rf"^{value}\.?0*$"))
    # Quick clicks all count: 0 to 1 to missing, and 1 to missing to 0.
    for place in ("Annotator 1, comment 1", "Annotator 4, comment 5"):
        page.get_by_title(place).first.dblclick()
    expect(figures.nth(2)).to_have_text("5.48")
    page.get_by_role("button", name="Concentrated").first.click()
    expect(page.get_by_title("Annotator 1, comment 5").first).to_have_text("1")


def train(page):
    page.get_by_text("Choose models").click()
    choose(page, "Models", "bert")
    choose(page, "Models", "score:api")
    page.get_by_role("textbox", name="Encoder").fill(TINY_BERT)
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Start 3 runs").click()
    expect(page.get_by_role("progressbar").first).to_be_visible()


@pytest.mark.timeout(600)
def test_from_a_file_to_a_roc_curve(workspace, server, new_page, tmp_path):
    page = new_page()
    page.goto(server.url)
    start_and_import(page, write_files(tmp_path))
    study = studies.get(workspace, "pilot")

    go_to(page, "Invite")
    links = [invite(page, "No context"), invite(page, "Context")]
    try_the_card(page)
    go_to(page, "Agreement")
    expect(page.get_by_text("With context, 100% of pairs")).to_be_visible()
    rate_in_both_arms(new_page, *links)
    expect(page.get_by_text("With context, 98% of pairs")).to_be_visible()
    assert dataset.load(study).all_ratings["code"].tolist()[602:] == [0, 3]

    go_to(page, "Paradox lab")
    edit_the_toy_matrix(page)

    go_to(page, "Switches")
    page.get_by_role("tab", name="Switched comments").click()
    expect(page.locator(".cctk-comment")).to_have_text(NEW["text"])
    expect(page.locator(".cctk-parent")).to_have_text(NEW["parent"])

    go_to(page, "Training")
    train(page)
    page.close()
    wait_until(lambda: all(run.job.is_over for run in runs.all_runs(study)), 240)
    ended = [(run.config.model, run.status) for run in runs.all_runs(study)]
    assert ended == [("embed", "done"), ("bert", "done"), ("score:api", "done")]

    page = new_page()
    page.goto(f"{server.url}/results")
    expect(page.locator(".js-plotly-plot").first.locator(".legendtext")).to_have_count(3)
    expect(page.locator("table").first).to_contain_text("api")

    go_to(page, "Demo")
    page.get_by_role("textbox", name="Comment").fill("you stupid idiot")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.locator(".cctk-probability b").first).to_have_text(re.compile(r"^[01]\.\d\d$"))
