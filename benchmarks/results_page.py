"""How soon the Results page is ready in Chromium, with 50 runs of five folds on 10,000 comments.

python -m benchmarks.results_page

Labels and predictions are simulated. The baseline is scikit-learn on the same predictions.
"""

import os
import tempfile
import time

from playwright.sync_api import sync_playwright
from sklearn import metrics

from cctk.models.config import RunConfig
from cctk.services.runs import evaluation, runs
from cctk.services.workspace.workspace import open_workspace
from tests.harness import CHROMIUM_FLAGS, Server, find_chromium, settle
from tests.toy_comments import toy_study
from tests.toy_runs import simulated_runs

RUNS = 50
COMMENTS = 10_000


def add_runs(study, count):
    simulated_runs(study, [(RunConfig("tfidf"), 1.5)] * count)


def with_scikit_learn(run):
    rows = runs.predictions(run).query("part == 'test'")
    for subset in evaluation.SUBSETS.values():
        for _, fold in rows[subset.holds(rows)].groupby("fold"):
            labels, predictions = fold["label"], fold["prediction"]
            metrics.precision_recall_fscore_support(labels, predictions >= 0.5, zero_division=0)
            metrics.average_precision_score(labels, predictions)
            if labels.nunique() == 2:
                metrics.roc_auc_score(labels, predictions)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def open_results(page, url, study):
    """From the click in the sidebar until both curves and the table are drawn."""
    page.goto(f"{url}/?study={study}")
    settle(page)
    page.wait_for_timeout(1000)

    def click():
        page.get_by_test_id("stSidebar").get_by_role("link", name="Results").click()
        page.wait_for_function(
            """() => document.querySelectorAll('.js-plotly-plot .scatterlayer').length == 2
                && document.querySelector('.cctk-wrapped table')
                && document.querySelector('[data-test-script-state="notRunning"]')"""
        )

    return seconds(click)


def main():
    workspace = open_workspace()
    add_runs(toy_study(workspace, name="small"), 1)
    large = toy_study(workspace, COMMENTS, name="large")
    add_runs(large, RUNS)
    found = runs.all_runs(large)
    ours = seconds(lambda: list(map(evaluation.summary, found))) / RUNS
    theirs = seconds(lambda: list(map(with_scikit_learn, found[:5]))) / 5
    print(f"a run's 12 metrics: {ours:.3f} s; five of them in scikit-learn: {theirs:.3f} s")
    with Server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        visits = {
            "small": "one small run, as a new server's and browser's first chart",
            "large": f"{RUNS} runs, first visit (target: 2 s)",
        }
        for study, title in visits.items():
            print(f"{open_results(page, server.url, study):5.2f} s  {title}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CCTK_HOME"] = home
        main()
