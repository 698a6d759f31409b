"""How soon the Results page is ready in Chromium, with 50 runs of five folds on 10,000 comments.

python -m benchmarks.results_page [--runs 50] [--comments 10000]

Labels and predictions are simulated. The baseline is scikit-learn on the same predictions.
"""

from statistics import mean

from sklearn import metrics

from benchmarks.programs import browser_page
from benchmarks.running import as_command, seconds_of
from benchmarks.workspaces import new_workspace
from cctk.models.config import RunConfig
from cctk.services.runs import evaluation
from cctk.services.runs.runs import predictions
from tests.harness import Server, settle
from tests.toy_comments import toy_study
from tests.toy_runs import simulated_runs


def add_runs(study, count):
    return simulated_runs(study, [(RunConfig("tfidf"), 1.5)] * count)


def with_scikit_learn(run):
    rows = predictions(run).query("part == 'test'")
    for subset in evaluation.SUBSETS.values():
        for _, fold in rows[subset.holds(rows)].groupby("fold"):
            labels, scores = fold["label"], fold["prediction"]
            metrics.precision_recall_fscore_support(labels, scores >= 0.5, zero_division=0)
            metrics.average_precision_score(labels, scores)
            if labels.nunique() == 2:
                metrics.roc_auc_score(labels, scores)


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

    return seconds_of(click)


def main(runs: int = 50, comments: int = 10_000):
    with new_workspace() as workspace:
        add_runs(toy_study(workspace, name="small"), 1)
        found = add_runs(toy_study(workspace, comments, name="large"), runs)
        ours = mean(seconds_of(evaluation.summary, run) for run in found)
        theirs = mean(seconds_of(with_scikit_learn, run) for run in found[:5])
        print(f"a run's 12 metrics: {ours:.3f} s; five of them in scikit-learn: {theirs:.3f} s")
        visits = {
            "small": "one small run, as a new server's and browser's first chart",
            "large": f"{runs} runs, first visit (target: 2 s)",
        }
        with Server() as server, browser_page(viewport={"width": 1400, "height": 1000}) as page:
            for study, title in visits.items():
                print(f"{open_results(page, server.url, study):5.2f} s  {title}")


if __name__ == "__main__":
    as_command(main)
