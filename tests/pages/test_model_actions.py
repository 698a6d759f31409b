"""The pages about models act on what they showed, though the data changes before the click."""

import json
from dataclasses import replace

import pytest

from cctk.formats.table_text import to_csv
from cctk.models.config import RunConfig
from cctk.services.background import jobs
from cctk.services.runs import outside_runs, run_queue, runs, shift_ranking
from cctk.services.scoring import audit, file_scoring, publishing, saved_models
from cctk.worker.runner import run_here
from tests.pages.test_results_pages import press, shown
from tests.pages.test_training import choose, labelled
from tests.toy_comments import toy_study, trained, work
from tests.toy_runs import CASES, simulated_runs

QUICK = RunConfig("tfidf", folds=1)


@pytest.fixture
def study(workspace):
    return toy_study(workspace, 60, unrated=4)


@pytest.fixture
def twins(study):
    return trained(study, QUICK, replace(QUICK, model="ca-tfidf"))


def pks(study):
    return [run.pk for run in runs.all_runs(study)]


def texts(elements):
    return " ".join(each.value for each in elements).replace("\\", "").replace("\u2060", "")


def upload(page, name, content):
    return page.file_uploader[0].set_value((name, content.encode(), "text/csv")).run()


def finish_latest(study, kind):
    job = jobs.latest(study.workspace, kind, study.pk)
    run_here(study.workspace, [job.pk], lambda job: None)


def test_the_run_that_was_named_is_deleted_though_another_has_finished(open_page, study):
    simulated_runs(study, [(QUICK, 1), (RunConfig("tfidf"), 1)])
    page = open_page("training")
    labelled(page.selectbox, "Run").set_value(1).run()
    assert "#1 tfidf (trained on labels given with context, folds 1) goes" in texts(page.markdown)
    simulated_runs(study, [(RunConfig("ca-tfidf"), 1)])
    labelled(page.button, "Delete").click().run()
    assert pks(study) == [2, 3]


def test_deleting_a_run_that_the_api_serves_is_announced(open_page, study, twins, cli):
    page = open_page("training")
    publishing.publish(saved_models.of(twins[1]))
    labelled(page.button, "Delete").click().run()
    assert "changed elsewhere" in texts(page.error)
    assert twins[1].folder.is_dir()
    assert "The scoring API serves it" in texts(page.markdown)
    labelled(page.button, "Delete").click().run()
    assert (pks(study), twins[1].folder.exists()) == ([1], False)
    publishing.publish(saved_models.of(twins[0]))
    assert "The scoring API served it" in cli("runs", "delete", 1).err


def test_a_run_that_was_retried_elsewhere_is_neither_deleted_nor_cancelled(open_page, study):
    [run] = run_queue.queue(study, [QUICK])
    cancelling = open_page("training")
    cancelled = run_queue.cancel(run)
    deleting = open_page("training")
    run_queue.retry(cancelled)
    labelled(deleting.button, "Delete").click().run()
    assert "changed elsewhere" in texts(deleting.error)
    assert "is queued" in texts(press(cancelling, "Cancel").toast)
    assert [run.status for run in runs.all_runs(study)] == ["queued"]


def test_runs_that_are_already_waiting_are_not_queued_again(open_page, study):
    page = open_page("training")
    choose(page, "tfidf", "ca-tfidf")
    run_queue.queue(study, [RunConfig("tfidf")])
    labelled(page.button, "Start").click().run()
    assert [run.config.model for run in runs.all_runs(study)] == ["tfidf", "ca-tfidf"]
    assert "already queued" in texts(labelled(page.button, "Start").click().run().error)
    assert pks(study) == [1, 2]


def test_a_file_of_predictions_is_imported_once(open_page, study):
    folds = outside_runs.fold_table(study).assign(prediction=0.5)
    page = upload(open_page("training"), "folds.csv", to_csv(folds))
    labelled(page.text_input, "The model's name").set_value("mine")
    assert "imported:mine" in texts(press(page, "Import as a run").success)
    assert "Choose the file" in texts(press(page, "Import as a run").error)
    assert pks(study) == [1]


def test_runs_are_combined_once_and_a_deleted_one_is_not(open_page, study, twins):
    page, stale = (open_page("training") for _ in range(2))
    for each in (page, stale):
        labelled(each.multiselect, "Runs to combine").set_value([1, 2]).run()
    assert "is ready" in texts(press(page, "Combine them").toast)
    assert labelled(page.button, "Combine them").disabled
    run_queue.delete(twins[1])
    assert "has been deleted" in texts(labelled(stale.button, "Combine them").click().run().error)
    assert pks(study) == [1, 3]


def test_a_deleted_shift_run_ranks_nothing_and_training_twice_makes_one(open_page, study):
    config = RunConfig("ca-tfidf")
    page = open_page("needs_context")
    page.selectbox[0].set_value("ca-tfidf").run()
    [run] = work([shift_ranking.start(study, config)])
    press(page, "Train")
    assert pks(study) == [run.pk]
    run_queue.delete(run)
    press(page, "Rank")
    assert jobs.latest(study.workspace, shift_ranking.JOB, study.pk) is None


def test_what_was_published_elsewhere_is_neither_replaced_nor_stopped(open_page, study, twins):
    first, second = map(saved_models.of, twins)
    publishing.publish(first)
    stopping, replacing = open_page("scoring_api"), open_page("scoring_api")
    publishing.publish(second, ["es"])
    for page, label in ((stopping, "Stop serving"), (replacing, "Publish in place")):
        assert "changed elsewhere" in texts(labelled(page.button, label).click().run().error)
    assert publishing.published(study.workspace).version == (second.run.pk, 1, "es")
    labelled(stopping.button, "Stop serving").click().run()
    assert publishing.published(study.workspace) is None


def test_a_new_key_under_an_old_name_is_not_revoked(open_page, study, workspace):
    publishing.add_key(workspace, "bot")
    page = open_page("scoring_api")
    publishing.revoke_key(workspace, "bot")
    key = publishing.add_key(workspace, "bot")
    assert "changed elsewhere" in texts(press(page, "Revoke for good").error)
    assert publishing.grant(workspace, key)


def test_a_scored_file_outlasts_a_reload_and_goes_with_its_inputs(open_page, study, twins):
    def is_offered(page):
        return "Download the predictions" in [each.label for each in page.get("download_button")]

    page = press(upload(open_page("demo"), "a.csv", "text\nidiot\n"), "Score the file")
    assert open_page("demo").get("progress")
    finish_latest(study, file_scoring.JOB)
    assert is_offered(page.run())
    reloaded = open_page("demo")
    assert "fold 1, on a.csv. Ended" in texts(reloaded.caption)
    assert not is_offered(upload(page, "a.csv", "text\nfriend\n"))
    picker = labelled(reloaded.selectbox, "Run")
    assert not is_offered(picker.set_value(3 - picker.value).run())


def test_no_other_run_scores_the_file_when_the_chosen_one_has_gone(open_page, study, twins):
    page = upload(open_page("demo"), "a.csv", "text\nidiot\n")
    run_queue.delete(runs.get(study.workspace, labelled(page.selectbox, "Run").value))
    assert "is no longer there" in texts(press(page, "Score the file").warning)
    assert jobs.latest(study.workspace, file_scoring.JOB, study.pk) is None
    [demo] = page.get("bidi_component")
    [left] = runs.all_runs(study)
    assert [model["run"] for model in json.loads(demo.proto.json)["models"]] == [left.pk]


def test_an_audit_names_its_file_and_replaces_only_what_was_shown(open_page, study, tmp_path):
    model = saved_models.of(trained(study, QUICK)[0])
    page = upload(open_page("audit"), "mine.csv", CASES)
    (tmp_path / "theirs.csv").write_text(CASES)
    audit.perform(model, tmp_path / "theirs.csv", lambda *_: None)
    assert "changed elsewhere" in texts(press(page, "Audit with this file").error)
    assert 'replace the audit on the file "theirs.csv"' in texts(page.caption)
    press(page, "Audit with this file")
    assert open_page("audit").get("progress")
    finish_latest(study, audit.JOB)
    assert "On the file &quot;mine.csv&quot; (6 cases)" in shown(page.run())
