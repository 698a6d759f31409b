"""Runs from the queue to their stored predictions."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.models.config import RunConfig
from cctk.models.saved import load_model
from cctk.services.background import jobs
from cctk.services.runs import fitting, run_queue, runs, shift_ranking
from cctk.services.study import setup, studies
from cctk.store.tables.ratings import ratings
from cctk.worker.runner import execute, run_here
from tests.factories import make_study
from tests.perspective_server import KEY, PerspectiveServer, refusal
from tests.toy_comments import TINY_BERT, sentences, toy_study, trained, work

TFIDF = RunConfig("tfidf", folds=3)


class Killed(BaseException):
    """Nothing catches it, so the job is left as a killed worker leaves it."""


@pytest.fixture
def study(workspace):
    return toy_study(workspace)


@pytest.fixture
def before_fold(monkeypatch):
    """Maps a fold to something that happens once, as it starts. `started` lists the folds."""
    events, real = {"started": []}, fitting.run_fold

    def run_fold(task, *rest):
        events["started"].append(task.fold)
        events.pop(task.fold, lambda: None)()
        return real(task, *rest)

    monkeypatch.setattr(fitting, "run_fold", run_fold)
    return events


def erase_ratings(study):
    with study.db.write() as tx:
        tx.execute(ratings.delete())


def test_a_run_stores_predictions_that_its_saved_models_give_again(study):
    [run] = trained(study, RunConfig("ca-tfidf", folds=2))
    examples, stored = run_queue.examples(study).set_index("comment_id"), runs.predictions(run)
    assert (run.status, run.device, [f.trained_on for f in run.folds]) == ("done", "cpu", [72, 72])
    assert {"python", "cctk", "sklearn"} <= set(run.folds[0].versions)
    assert stored.groupby(["fold", "part"]).size().tolist() == [24] * 4
    for fold, rows in stored.groupby("fold"):
        comments = examples.loc[rows["comment_id"]]
        model = load_model(runs.saved_model(run, fold))
        np.testing.assert_array_equal(model.predict(comments), rows["prediction"])
        assert rows["label"].tolist() == comments["label_context"].tolist()
        assert rows["switch"].tolist() == comments["switch"].tolist()
        assert roc_auc_score(rows["label"], rows["prediction"]) > 0.95


def test_a_killed_run_resumes_at_its_first_unfinished_fold_on_the_labels_of_then(
    study, before_fold, monkeypatch
):
    def kill():
        raise Killed

    [whole] = trained(study, TFIDF)
    [run] = run_queue.queue(study, [TFIDF])
    before_fold[2] = kill
    with pytest.raises(Killed):
        execute(jobs.claim(study.workspace, run.job.pk))
    erase_ratings(study)
    with monkeypatch.context() as later:
        later.setattr(jobs, "STALE_SECONDS", -1)
        assert runs.get(study.workspace, run.pk).status == "queued"
    [run] = work([run])
    assert before_fold["started"][3:] == [1, 2, 2, 3]
    assert run.comparable_with(whole)
    assert runs.predictions(run).equals(runs.predictions(whole))


def test_a_cancelled_run_keeps_its_folds_and_can_be_retried_once(study, before_fold):
    [run] = run_queue.queue(study, [TFIDF])
    before_fold[2] = lambda: run_queue.cancel(run)
    [stopped] = work([run])
    assert (stopped.status, len(stopped.folds)) == ("cancelled", 1)
    again = run_queue.retry(stopped)
    with pytest.raises(ConflictError):
        run_queue.retry(stopped)
    assert [(r.status, len(r.folds)) for r in work([again])] == [("done", 3)]


def test_a_run_deleted_while_it_trains_leaves_nothing(study, before_fold):
    [run] = run_queue.queue(study, [TFIDF])
    before_fold[2] = lambda: run_queue.delete(run)
    assert work([run]) == []
    assert not run.folder.exists()


def test_runs_go_with_their_study(study):
    [run] = trained(study, TFIDF)
    studies.delete(study)
    with pytest.raises(NotFoundError):
        runs.get(study.workspace, run.pk)


@pytest.mark.parametrize("texts", [None, ["not rated yet"]])
def test_a_study_without_labels_is_refused(workspace, texts):
    with pytest.raises(InputError, match="has 0 toxic and 0 non-toxic"):
        run_queue.queue(make_study(workspace, texts=texts), [TFIDF])


def test_one_wrong_run_queues_none(study):
    with pytest.raises(InputError):
        run_queue.queue(study, [TFIDF, RunConfig("score:absent")])
    assert runs.all_runs(study) == []


def test_other_labels_or_another_seed_make_runs_incomparable(study):
    first, reseeded = run_queue.queue(study, [TFIDF, RunConfig("tfidf", folds=3, seed=1)])
    with study.db.write() as tx:
        tx.execute(ratings.update().where(ratings.c.arm == "no_context").values(code=0))
    [relabelled] = run_queue.queue(study, [TFIDF])
    assert not first.comparable_with(reseeded)
    assert not first.comparable_with(relabelled)


def test_a_missing_encoder_fails_its_run_only(study, tmp_path):
    failed, done = trained(study, RunConfig("embed", encoder=str(tmp_path)), TFIDF)
    assert (failed.status, done.status) == ("failed", "done")
    assert str(tmp_path) in failed.error


def test_each_epoch_leaves_a_point_on_the_curves(study):
    [run] = trained(study, RunConfig("bert", encoder=TINY_BERT, folds=2, epochs=2))
    assert [(p["fold"], p["epoch"]) for p in run.curves] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert all(p["train_loss"] > 0 and 0 <= p["validation"] <= 1 for p in run.curves)


def test_a_servers_key_outlasts_a_failure_but_not_the_run(study):
    def holders():
        files = [path for path in study.workspace.home.rglob("*") if path.is_file()]
        return [path.parent.name for path in files if KEY.encode() in path.read_bytes()]

    with PerspectiveServer() as server:
        server.script = {30: refusal(403, f"{KEY} is suspended.")}
        config = RunConfig("perspective", folds=2, server=server.url, requests_per_second=1000)
        [run] = work(run_queue.queue(study, [config], api_key=KEY))
        assert "is suspended" in run.error
        assert holders() == ["keys"]
        [run] = work([run_queue.retry(run)])
    assert (run.status, holders()) == ("done", [])
    assert len(server.texts) == runs.predictions(run)["comment_id"].nunique() + 1


def test_deleting_a_study_deletes_its_unfinished_runs_keys_and_no_others(study):
    other = toy_study(study.workspace, name="other")
    config = RunConfig("perspective", server="http://127.0.0.1:8709")
    run_queue.queue(study, [config], api_key=KEY)
    run_queue.queue(other, [config], api_key="another")
    studies.delete(study)
    assert [file.read_text() for file in study.workspace.folder("keys").iterdir()] == ["another"]


def test_a_server_is_told_the_studys_language(study):
    with PerspectiveServer() as server:
        config = RunConfig("perspective", folds=1, server=server.url, requests_per_second=1000)
        work(run_queue.queue(setup.change(study, language="pt-br"), [config], api_key=KEY))
    assert {tuple(request["languages"]) for request in server.requests} == {("pt",)}


def test_a_learnable_shift_beats_the_constant_and_ranks_unrated_comments(workspace):
    study = toy_study(workspace, 300, unrated=40)
    config = RunConfig("ca-tfidf", target="shift")
    [run] = work([shift_ranking.start(study, config)])
    assert shift_ranking.start(study, config).pk == run.pk
    assert runs.classifiers(study) == []
    evaluation = shift_ranking.evaluate(run)
    assert evaluation.beats_constant
    assert evaluation.constant_error.value == pytest.approx(0.15 * 0.85, abs=0.03)
    [job] = run_here(workspace, [shift_ranking.queue_ranking(run, study, 6)], lambda job: None)
    ranked = shift_ranking.ranking(study, job.result)
    assert set(ranked["comment_id"]) == {f"c{n}" for n in (305, 310, 315, 325, 330, 335)}
    assert (ranked["predicted_shift"] > 0.3).all()


def test_a_shift_run_is_reused_in_any_language(study):
    spanish, config = setup.change(study, language="es"), RunConfig("ca-embed", target="shift")
    assert shift_ranking.start(spanish, config).pk == shift_ranking.start(spanish, config).pk


def test_a_shift_that_is_noise_is_said_to_be_no_better_than_a_constant(workspace):
    codes = 2 * np.random.default_rng(0).integers(0, 2, (2, 150, 3))
    study = make_study(workspace, *codes.tolist(), texts=sentences([False] * 150))
    [run] = work([shift_ranking.start(study, RunConfig("ca-tfidf", target="shift"))])
    assert "no better than a constant" in shift_ranking.evaluate(run).finding
    with pytest.raises(ConflictError, match="has ratings"):
        shift_ranking.queue_ranking(run, study, 10)


@pytest.mark.parametrize("times", [0, 2], ids=["lost", "repeated"])
def test_each_epoch_is_stored_once_whatever_becomes_of_live_reports(study, monkeypatch, times):
    real = fitting.run_fold

    def run_fold(task, cache, report):
        return real(task, cache, lambda progress: [report(progress) for _ in range(times)])

    monkeypatch.setattr(fitting, "run_fold", run_fold)
    [run] = trained(study, RunConfig("bilstm", folds=2, epochs=2))
    epochs = [(point["fold"], point["epoch"]) for point in run.curves]
    assert epochs == [(1, 1), (1, 2), (2, 1), (2, 2)]


@pytest.mark.parametrize(("model", "after_one"), [("tfidf", 0.25), ("embed", 0.85)])
def test_progress_counts_a_frozen_model_s_reading_once(workspace, monkeypatch, model, after_one):
    reported = {}
    monkeypatch.setattr(jobs.Claim, "report", lambda _, done, stage: reported.update({stage: done}))
    encoder = TINY_BERT if model == "embed" else None
    trained(toy_study(workspace, 40), RunConfig(model, folds=4, encoder=encoder))
    assert reported["Fold 1 of 4: stored"] == pytest.approx(after_one)
    assert reported["Fold 4 of 4: stored"] == pytest.approx(1)
