"""Starting a run in a real browser, and bringing in predictions."""

import re

import pandas as pd
from playwright.sync_api import expect

from cctk.services.runs import runs
from tests.harness import settle, wait_until
from tests.toy_comments import toy_study


def test_a_run_outlives_its_page_and_outside_predictions_join_it(
    workspace, server, new_page, tmp_path
):
    study = toy_study(workspace)
    page = new_page()
    page.goto(f"{server.url}/needs_context")
    settle(page)
    page.get_by_role("combobox", name="Model").fill("tfidf")
    page.get_by_role("option", name="tfidf").click()
    settle(page)
    page.get_by_role("button", name="Train").click()
    wait_until(lambda: runs.all_runs(study))
    page.goto(f"{server.url}/training")
    wait_until(lambda: runs.all_runs(study)[0].status == "done", 120)

    page.get_by_role("tab", name="Bring your own model").click()
    expect(page).to_have_url(re.compile("training_tab"))
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the folds").click()
    folds = pd.read_csv(download.value.path())
    folds.assign(prediction=folds["label_context"]).to_csv(tmp_path / "llm.csv", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "llm.csv")
    page.get_by_label("The model's name").fill("**llm**")
    expect(page.get_by_text("llm.csv")).to_be_visible()
    page.get_by_role("button", name="Import as a run").click()
    expect(page.get_by_test_id("stAlert").filter(has_text="Imported")).to_contain_text("**llm**")
    shift, brought = runs.all_runs(study)
    assert (shift.config.model, brought.status) == ("ca-tfidf", "done")
    assert brought.comparable_with(shift)
