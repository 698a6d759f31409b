"""The Training and Needs context pages."""

import pytest
from sqlalchemy import select
from streamlit.testing.v1 import AppTest

from cctk.models import registry
from cctk.services.background import jobs
from cctk.services.runs import runs, shift_ranking, trials
from cctk.store.tables.ratings import ratings
from cctk.store.tables.studies import comments
from cctk.worker.runner import run_here
from tests.conftest import PAGE_SCRIPT
from tests.factories import add_row, make_study
from tests.perspective_server import PerspectiveServer
from tests.toy_comments import toy_study, work


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def findings(page):
    return " ".join(element.proto.body for element in page.get("html"))


def choose(page, *models):
    labelled(page.radio, "What to train").set_value("custom").run()
    labelled(page.multiselect, "Models").set_value(list(models)).run()
    assert not page.exception


@pytest.mark.parametrize("name", ["training", "needs_context"])
def test_an_empty_page_says_what_to_do(open_page, workspace, name):
    assert "no study yet" in open_page(name).info[0].value
    make_study(workspace, [[0], [2], [0]])
    assert "Collect or import" in open_page(name).info[0].value


def test_the_time_is_estimated_and_the_devices_are_checked(open_page, workspace):
    study = toy_study(workspace)
    page = open_page("training")
    assert "20 folds on 120 comments." in findings(page)
    labelled(page.radio, "What to train").set_value("levels").run()
    labelled(page.button, "Estimate the time").click().run()
    labelled(page.button, "Check the devices").click().run()
    assert labelled(page.button, "Estimate the time").disabled
    timing = jobs.latest(workspace, "time_runs", study.pk)
    waiting = [trials.devices(workspace), timing, trials.latest_proof(workspace)]
    run_here(workspace, [job.pk for job in waiting], lambda job: None)
    page.run()
    assert "15 folds on 120 comments will take roughly" in findings(page)
    assert "works. 4 small models learned" in page.success[-1].value.replace("\\", "")
    assert any(option.startswith("cpu: CPU") for option in page.selectbox[0].options)
    labelled(page.radio, "What to train").set_value("quick").run()
    assert "roughly" not in findings(page)


def test_without_torch_the_page_says_which_models_work(open_page, workspace, monkeypatch):
    toy_study(workspace)
    monkeypatch.setattr(registry, "has_torch", lambda: False)
    page = open_page("training")
    assert "needs PyTorch" in page.error[0].value
    assert not [button for button in page.button if button.label.startswith("Start")]
    labelled(page.radio, "What to train").set_value("levels").run()
    assert not labelled(page.button, "Start").disabled


def test_a_run_is_started_cancelled_retried_and_listed(open_page, workspace):
    study = toy_study(workspace)
    page = open_page("training")
    choose(page, "tfidf")
    labelled(page.number_input, "Folds").set_value(2)
    for button, status in (("Start", "queued"), ("Cancel", "cancelled"), ("Retry", "queued")):
        labelled(page.button, button).click().run()
        assert [(run.status, run.config.folds) for run in runs.all_runs(study)] == [(status, 2)]
    work(runs.all_runs(study))
    assert "<td>#1 tfidf (trained on labels given with context, folds 2)</td>" in findings(
        page.run()
    )


def test_comments_leave_the_machine_only_by_consent(open_page, workspace):
    toy_study(workspace)
    page = open_page("training")
    choose(page, "perspective", "bert", "hf:NAME")
    assert "Give its address" in page.error[0].value
    with PerspectiveServer() as server:
        labelled(page.text_input, "Server").set_value(server.url).run()
    assert "leave this machine" in page.warning[0].value
    assert labelled(page.button, "Start").disabled
    labelled(page.checkbox, "Send").check().run()
    assert not labelled(page.button, "Start").disabled


def test_the_shift_model_is_trained_judged_and_used(open_page, workspace):
    study = toy_study(workspace, unrated=8)
    page = open_page("needs_context")
    page.selectbox[0].set_value("ca-tfidf")
    labelled(page.button, "Train").click().run()
    work(runs.all_runs(study))
    assert "than a constant" in findings(page.run())
    labelled(page.button, "Rank").click().run()
    run_here(workspace, [jobs.latest(workspace, shift_ranking.JOB, study.pk).pk], lambda job: None)
    assert len(page.run().dataframe[1].value) == 8
    assert len(open_page("needs_context").dataframe) == 2
    assert len(labelled(page.number_input, "Keep the top").set_value(3).run().dataframe) == 1
    assert len(labelled(page.number_input, "Keep the top").set_value(500).run().dataframe) == 2
    with study.db.write() as tx:
        last = tx.scalar(select(comments.c.pk).where(comments.c.comment_id == "c127"))
        rating = {"arm": "context", "source": "import", "code": 0, "position": 0}
        add_row(tx, ratings, study_pk=study.pk, comment_pk=last, **rating)
    assert "Rank them again" in page.run().info[0].value
    assert len(page.dataframe) == 1


def test_a_cluster_needs_its_address_and_both_outlast_a_reload(open_page, workspace):
    toy_study(workspace)
    page = open_page("training")
    assert not page.tabs[0].text_input
    labelled(page.selectbox, "Device").set_value("ray").run()
    assert labelled(page.button, "Start").disabled
    labelled(page.text_input, "Its address").set_value("ray://127.0.0.1:10001").run()
    assert not labelled(page.button, "Start").disabled

    reloaded = AppTest.from_string(PAGE_SCRIPT.format(name="training"), default_timeout=120)
    reloaded.query_params = page.query_params
    assert labelled(reloaded.run().selectbox, "Device").value == "ray"
    assert labelled(reloaded.text_input, "Its address").value == "ray://127.0.0.1:10001"
