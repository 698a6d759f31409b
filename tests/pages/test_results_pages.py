"""The Results, Demo, Audit and Scoring API pages."""

import json
from unittest.mock import Mock

import pytest
from streamlit.testing.v1 import AppTest

from cctk.models.config import RunConfig
from cctk.services.runs import probing, run_queue
from cctk.services.scoring import audit, inference_client, publishing, saved_models
from cctk.services.study import access
from cctk.services.workspace import accounts
from cctk.training import swaps
from tests.factories import make_study
from tests.toy_comments import toy_study, trained
from tests.toy_runs import CASES, simulated_runs

TABS = ["Curves and tables", "Threshold", "Slices", "Compare", "Comments"]


@pytest.fixture
def twins(workspace):
    configs = [RunConfig(model, folds=1) for model in ("tfidf", "ca-tfidf")]
    return trained(toy_study(workspace, 60), *configs)


def shown(page):
    assert not page.exception, page.exception
    assert not page.error, page.error[0].value
    return " ".join(element.proto.body for element in page.get("html"))


def reloaded(page, **chosen):
    """The page, loaded again with these choices in its address."""
    fresh = AppTest(page._script_path, default_timeout=120)
    fresh.query_params = {"study": "study"} | {key: json.dumps(v) for key, v in chosen.items()}
    return fresh.run()


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


@pytest.mark.parametrize("name", ["results", "demo", "audit", "scoring_api"])
def test_an_empty_page_says_what_to_do(open_page, workspace, name):
    assert "no study" in open_page(name).info[0].value
    toy_study(workspace)
    assert "rain" in open_page(name).info[0].value


def test_results_wait_for_training(open_page, workspace):
    run_queue.queue(toy_study(workspace), [RunConfig("tfidf")])
    assert "under way" in open_page("results").info[0].value


@pytest.mark.parametrize("arms", [1, 2])
def test_every_tab_draws_for_every_subset(open_page, workspace, arms):
    codes = [[2 * (row % 3 == 0)] for row in range(90)]
    study = toy_study(workspace) if arms == 2 else make_study(workspace, context=codes)
    configs = [RunConfig("tfidf", folds=1), RunConfig("tfidf"), RunConfig("ca-tfidf")]
    simulated_runs(study, [(config, 2) for config in configs])
    first = open_page("results")
    for tab in TABS:
        for subset in ("all", "switched")[:arms]:
            chosen = {f"{key}_subset": subset for key in ("curves", "threshold", "compare")}
            page = reloaded(first, results_tab=tab, **chosen)
            assert [each.label for each in page.tabs if each.children] == [tab]
            assert not page.error
            assert not page.exception
            assert "not comparable" in page.warning[0].value
            assert page.dataframe or "<table" in shown(page) or "No test comment" in shown(page)


def test_results_open_with_the_probe_and_offer_one_that_is_missing(open_page, twins, monkeypatch):
    page = open_page("results")
    assert shown(page).index("use the parent") < shown(page).index("highest ROC AUC")
    assert "Model's shift" in page.dataframe[0].value
    monkeypatch.setattr(swaps, "probe", lambda *_: None)
    [earlier] = trained(twins[0].study, RunConfig("ca-tfidf", folds=1, seed=1))
    page = reloaded(page, probed=earlier.pk)
    assert "has not been probed" in shown(page)
    press(page, "Probe this run")
    assert probing.latest(earlier).status == "queued"


def test_the_demo_loads_its_models_once(open_page, twins, monkeypatch):
    monkeypatch.setattr(inference_client, "submit", submit := Mock())
    open_page("demo").run()
    folders = [call.args[0] for call in submit.call_args_list]
    assert folders == [saved_models.of(run).folder for run in twins]


def test_a_visitor_uploads_nothing(open_page, twins, workspace):
    accounts.add(workspace, "ada", "a long enough password")
    access.set_open_to_visitors(twins[0].study, True)
    page = reloaded(open_page("demo", local=False), demo_tab="A file")
    assert page.multiselect[0].label == "Models"
    assert not page.get("file_uploader")
    assert "<table" in shown(open_page("results", local=False))
    for name in ("audit", "scoring_api"):
        assert "for researchers" in open_page(name, local=False).error[0].value


def test_the_audit_page_shows_what_was_found_and_the_card(open_page, twins, tmp_path):
    (tmp_path / "cases.csv").write_text(CASES)
    for run in twins:
        audit.perform(saved_models.of(run), tmp_path / "cases.csv", lambda *_: None)
    assert "of the harmless mentions" in shown(open_page("audit"))
    assert "trained on 36 comments" in shown(
        reloaded(open_page("audit"), audit_tab="Model card and export")
    )


def test_a_key_is_shown_until_it_is_revoked(open_page, twins, workspace):
    page = press(open_page("scoring_api"), "Publish")
    assert "The API serves" in shown(page)
    page.text_input[-1].set_value("bot")
    key = press(page, "Make a key").code[0].value
    assert publishing.grant(workspace, key).folder
    assert open_page("scoring_api").code[0].value == key
    assert key not in [code.value for code in press(page, "Revoke for good").code]
    assert publishing.grant(workspace, key) is None


def test_home_names_the_best_run_and_leads_on_to_the_report(open_page, twins):
    page = open_page("home")
    assert "has the highest ROC AUC" in shown(page)
    assert page.get("page_link")[0].proto.label == "Get the report"
