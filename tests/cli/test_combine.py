"""`cctk runs combine`, and a combined run wherever a run goes."""

import numpy as np
import pytest

import cctk
from cctk.formats.table_text import to_csv
from cctk.models.config import RunConfig
from cctk.services.runs import combining, outside_runs, probes, run_queue, runs
from cctk.services.scoring import saved_models
from cctk.services.study import studies
from tests.perspective_server import KEY, PerspectiveServer
from tests.toy_comments import toy_study, trained

BLIND = RunConfig("tfidf", "no_context", folds=2, placeholders=True)
AWARE = RunConfig("ca-tfidf", folds=2)


@pytest.fixture
def study(workspace):
    return toy_study(workspace)


def said(text):
    return " ".join(text.split())


def imported(study, folder, name="mine"):
    table = outside_runs.fold_table(study, folds=2)
    table["prediction"] = np.random.default_rng(0).random(len(table))
    (path := folder / "mine.csv").write_text(to_csv(table))
    return outside_runs.import_predictions(study, path, name, 2)[0]


def test_it_outlives_its_members_and_its_model_gives_its_predictions(cli, study, tmp_path):
    members = trained(study, BLIND, AWARE)
    [made] = cli("runs", "combine", 2, 1, "--json").json()["runs"]
    assert (made["model"], made["labels"], made["status"]) == ("ca-combined", None, "done")
    assert [each["labels"] for each in made["members"]] == ["no_context", "context"]
    assert sum(each["weight"] for each in made["members"]) == pytest.approx(1)
    assert cli("compare", 3, 1, "--json").status == 0
    for member in members:
        run_queue.delete(member)
    cli("export", "study", "archive", "--out", tmp_path / "study.zip")
    cli("import", tmp_path / "study.zip", "--study", "again")
    [copy] = runs.all_runs(studies.get(study.workspace, "again"))
    assert cli("results", "again", "--json").json()["runs"] == [made | {"id": copy.pk}]

    cli("export-model", copy.pk, "--fold", 2, "--out", tmp_path / "model")
    stored = runs.predictions(copy).query("fold == 2")
    comments = run_queue.examples(study).set_index("comment_id").loc[stored["comment_id"]]
    model = cctk.load_model(tmp_path / "model")
    again = model.score_many(comments["text"], comments["parent"])
    assert again == pytest.approx(stored["prediction"].tolist())
    card = (tmp_path / "model" / "README.md").read_text()
    assert "fitted to 24 validation comments" in card
    assert "trained on labels given without context" in card
    assert "labels context" not in card

    [probed] = cli("runs", "probe", copy.pk, "--json").json()["runs"]
    assert probed["parent_gain"]["low"] > 0
    cli("report", "again", "--out", tmp_path / "report.html")
    assert "Members of #4 combination" in (tmp_path / "report.html").read_text()


def test_a_member_reads_new_text_as_it_was_trained_to(study):
    plain, _ = members = trained(study, BLIND, RunConfig("bow", folds=2))
    run = combining.combine(members)
    model = saved_models.of(run)
    (runs.fold_folder(run, 1) / "pool.json").write_text(
        '{"intercept": 0, "slopes": [1, 0], "shares": [1, 0]}'
    )
    texts = ["see https://idiot.example/moron"], [""]
    assert model.predict_here(*texts) == pytest.approx(saved_models.of(plain).predict_here(*texts))
    assert run.plain_name == (
        "#3 combination (folds 2) of tfidf (trained on labels given without context, "
        "placeholders) and bow (trained on labels given with context)"
    )


def test_nothing_but_a_fold_s_validation_comments_sets_its_weights(study, monkeypatch):
    members, real = trained(study, BLIND, AWARE), runs.predictions

    def weights_if_reversed(which):
        def predictions(run):
            rows = real(run)
            changed = rows.eval(which)
            rows.loc[changed, "label"] = 1 - rows["label"]
            rows.loc[changed, "prediction"] **= run.pk
            return rows

        monkeypatch.setattr(runs, "predictions", predictions)
        run = combining.combine(members)
        weights = (runs.fold_folder(run, 1) / "pool.json").read_text()
        run_queue.delete(run)
        return weights

    usual = weights_if_reversed("fold == 0")
    assert weights_if_reversed("part == 'test' or fold == 2") == usual
    assert weights_if_reversed("part == 'validation' and fold == 1") != usual


def test_it_says_why_it_cannot_score_or_be_probed(cli, study, tmp_path, monkeypatch):
    trained(study, AWARE, RunConfig("ca-tfidf", folds=2, thread=True))
    imported(study, tmp_path)
    monkeypatch.setenv("CCTK_PERSPECTIVE_KEY", KEY)
    with PerspectiveServer() as server:
        trained(
            study, RunConfig("perspective", folds=2, server=server.url, requests_per_second=999)
        )
        sent = len(server.requests)
        causes = {
            2: "some of its members read the parent, and others the whole thread",
            3: "its member imported:mine has only predictions that were imported",
            4: "its member perspective sends comments to a server",
        }
        for other, cause in causes.items():
            printed = said(cli("runs", "combine", 1, other).out)
            run = runs.all_runs(study)[-1]
            assert f"cannot score new comments: {cause}" in printed
            assert "cctk runs probe" not in printed
            assert cause in probes.of(run).gain.reason
            assert cause in said(cli("score", run.pk, "hello").err)
            assert cause in said(cli("runs", "probe", run.pk).err)
            assert not saved_models.can_predict(run)
        assert len(server.requests) == sent


def test_runs_that_cannot_be_combined_are_refused_with_the_cause(cli, study, workspace):
    blind, aware = trained(study, BLIND, AWARE)
    trained(study, BLIND, RunConfig("tfidf", folds=1), RunConfig("tfidf", target="shift", folds=2))
    trained(study, RunConfig("random", target="level", folds=2))
    run_queue.queue(study, [RunConfig("tfidf", folds=2)])
    trained(toy_study(workspace, name="other"), AWARE)
    combining.combine([blind, aware])
    causes = {
        1: "each of them once",
        2: "already combined as run 9",
        3: "would count twice",
        4: "different data or splits",
        5: "predicts the shift",
        6: "predicts the level",
        7: "has not finished",
        8: "runs of one study",
        9: "is a combination itself",
        10: "There is no run 10",
    }
    for other, cause in causes.items():
        assert cause in said(cli("runs", "combine", 1, other).err)
    assert "two or more" in cli("runs", "combine", 1).err
    assert "cctk runs combine" in said(cli("train", "study", "--model", "combined").err)
    everything = runs.all_runs(study)
    assert len(everything) == 8
    assert len(list(study.folder("models").iterdir())) == 7
    assert [run.pk for run in combining.candidates(everything)] == [1, 2, 3]
