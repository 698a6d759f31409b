"""Level runs on the Results and Demo pages, and the leaderboard, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from cctk.models.config import RunConfig
from cctk.services.study import studies
from tests.harness import settle
from tests.toy_comments import trained
from tests.toy_levels import corpus, write_submission


@pytest.fixture
def run(cli, workspace, tmp_path):
    corpus().to_csv(tmp_path / "train.csv", index=False)
    cli("import", tmp_path / "train.csv", "--study", "s", "--scheme", "detoxis")
    return trained(studies.get(workspace, "s"), RunConfig("bow", target="level", folds=2))[0]


def test_a_level_run_from_its_results_to_the_leaderboard(run, server, new_page, tmp_path):
    page = new_page()
    page.goto(f"{server.url}/results")
    expect(page.get_by_text("level, folds 2) has CEM")).to_be_visible()
    settle(page)
    page.goto(f"{server.url}/demo")
    page.get_by_role("textbox", name="Comment").fill("vermin destroy")
    expect(page.get_by_text(f"Level 3, {run.study.scheme.code(3).name}")).to_be_visible()
    settle(page)

    gold = corpus(44, seed=1)
    gold.to_csv(tmp_path / "gold.csv", index=False)
    page.goto(f"{server.url}/leaderboard")
    uploads = page.locator("input[type=file]")
    uploads.nth(0).set_input_files(tmp_path / "gold.csv")
    uploads.nth(1).set_input_files(write_submission(tmp_path / "<b>ana_run1.tsv", [1] * 44))
    expect(page.get_by_text("<b>ana has F1 0.625")).to_be_visible()
    page.get_by_role("combobox", name="Our own runs").click()
    page.get_by_role("option", name="bow").click()
    expect(page.get_by_text("CCTK bow leads among 2 teams")).to_be_visible()
    page.keyboard.press("Escape")
    page.reload()
    expect(page.get_by_text("CCTK bow leads among 2 teams")).to_be_visible()
    settle(page)
    uploads.nth(1).set_input_files(write_submission(tmp_path / "short.tsv", [0] * 42))
    expect(page.get_by_text("Missing rows: 42, 43.")).to_be_visible()

    page.get_by_role("tab", name="Write a submission").click()
    expect(page).to_have_url(re.compile("leaderboard_tab"))
    settle(page)
    uploads.nth(2).set_input_files(tmp_path / "gold.csv")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the submission").click()
    expected = write_submission(tmp_path / "expected.tsv", gold["toxicity_level"])
    assert saved.value.path().read_text() == expected.read_text()
    settle(page)
