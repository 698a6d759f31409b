"""`cctk train`, `cctk runs` and `cctk needs-context`."""

import json

import pandas as pd
import pytest

from cctk.cli import train
from cctk.fields import options_of
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.services.runs import probes, runs
from cctk.services.runs.shift_ranking import unrated
from cctk.services.study import studies
from cctk.training import cluster
from tests.factories import shared_file
from tests.perspective_server import KEY, PerspectiveServer
from tests.toy_comments import toy_study


@pytest.fixture
def study(workspace):
    return toy_study(workspace, unrated=10)


@pytest.fixture
def folds(cli, study, tmp_path):
    """The exported folds, with perfect predictions."""
    assert cli("runs", "export-folds", "study", "--out", tmp_path / "folds.csv").status == 0
    table = pd.read_csv(tmp_path / "folds.csv", dtype=str)
    return table.assign(prediction=table["label_context"].map({"0": "0.25", "1": "0.75"}))


@pytest.fixture
def bring(cli, tmp_path):
    def run(table, *options, **csv):
        table.to_csv(tmp_path / "llm.csv", index=False, **csv)
        return cli("runs", "import", "study", tmp_path / "llm.csv", "--name", "llm", *options)

    return run


def auc(run):
    return run["subsets"]["all"]["roc_auc"]["value"]


def test_train_prints_what_results_would(cli, study):
    arms = ["--labels", "no_context", "--labels", "context"]
    printed = cli(
        "train", "study", "--model", "tfidf", "--model", "ca-tfidf", *arms, "--json"
    ).json()
    assert printed == cli("results", "study", "--json").json()
    assert [(run["model"], run["labels"], run["status"]) for run in printed["runs"]] == [
        (model, arm, "done") for model in ("tfidf", "ca-tfidf") for arm in ("no_context", "context")
    ]
    assert max(printed["runs"], key=auc) == printed["runs"][3]


def test_every_flag_reaches_the_run(cli, study, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "train_here", lambda queued: [])  # The runs stay queued.
    monkeypatch.setattr(cluster, "check", lambda address: None)
    (vectors := tmp_path.resolve() / "vectors.txt").touch()
    special = {"target": "probability", "keep_together": "thread", "vectors": str(vectors)}
    wanted, flags = {"labels": "no_context"}, []
    for name, option in options_of(RunConfig).items():
        if name in ("also_learn", "teacher"):  # Most models refuse them: see test_lessons.py.
            continue
        if option.kind is bool:
            wanted[name] = not option.default
        elif option.kind is str:
            wanted[name] = special.get(name) or (option.choices or ["http://127.0.0.1:1"])[-1]
        else:
            wanted[name] = option.low + 1 if option.kind is int else option.low
        assert wanted[name] != option.default
    for name, value in wanted.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            flags.append(f"--{flag}={value}")
    flags += ["--device=cpu", "--ray=ray://127.0.0.1:1"]
    levels = [name for name, entry in registry.ENTRIES.items() if entry.gives_levels]
    others = [name for name in registry.ENTRIES if name not in [*levels, "score:NAME"]]
    for models, last in ((others, []), (levels, ["--target=binary"])):
        outcome = cli("train", "study", *(f"--model={model}" for model in models), *flags, *last)
        assert outcome.status == 0, outcome.err

    queued = runs.all_runs(study)
    assert {(run.device, run.job.arguments["ray"]) for run in queued} == {
        ("cpu", "ray://127.0.0.1:1")
    }
    for name, value in wanted.items():
        assert value in [getattr(run.config, name) for run in queued], name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name a --model"),
        (["--model", "tfid"], '"tfid" is not a model'),
        (["--preset", "all"], "not a preset"),
        (["--model", "tfidf", "--labels", "both"], "not an arm"),
        (["--model", "tfidf", "--device", "tpu"], "not a device"),
        (["--model", "tfidf", "--epochs", "0"], "Epochs must be"),
        (["--model", "tfidf", "--target", "shift"], "needs-context"),
        (["--model", "tfidf", "--model", "perspective"], "--server"),
    ],
)
def test_a_wrong_option_stores_nothing(cli, study, options, message):
    outcome = cli("train", "study", *options)
    assert (outcome.status, outcome.out, runs.all_runs(study)) == (1, "", [])
    assert message in outcome.err


def test_a_failed_run_exits_non_zero_and_can_be_retried_and_deleted(cli, study, monkeypatch):
    monkeypatch.delenv("CCTK_PERSPECTIVE_KEY", raising=False)
    with PerspectiveServer() as server:
        options = ["--server", server.url, "--requests-per-second", 1000, "--folds", 1]
        failed = cli("train", "study", "--model", "perspective", *options, "--json")
        assert (failed.status, json.loads(failed.out)["runs"][0]["status"]) == (1, "failed")
        assert failed.err.index("leave this machine") < failed.err.index("not valid")
        monkeypatch.setenv("CCTK_PERSPECTIVE_KEY", KEY)
        assert cli("runs", "retry", 1, "--json").json()["runs"][0]["status"] == "done"
    assert "done" in cli("runs", "cancel", 1).err
    assert (cli("runs", "delete", 1).status, runs.all_runs(study)) == (0, [])


def test_imported_predictions_are_a_run_on_the_same_folds(cli, study, folds, bring):
    [brought] = bring(folds, "--json").json()["runs"]
    cli("train", "study", "--model", "tfidf")
    first, second = runs.all_runs(study)
    assert (brought["model"], brought["status"], auc(brought)) == ("imported:llm", "done", 1)
    assert first.comparable_with(second)
    theirs, ours = (
        runs.predictions(run).drop(columns="prediction").set_index(["fold", "comment_id"])
        for run in (first, second)
    )
    assert theirs.sort_index().equals(ours.sort_index())


def test_predictions_import_as_people_save_them(folds, bring):
    european = folds.assign(prediction=folds["prediction"].str.replace(".", ","))
    once = folds[["comment_id", "prediction"]].set_axis(["Comment ID", "Probability"], axis=1)
    for table, csv in (
        (european, {"sep": ";", "encoding": "utf-8-sig"}),
        (once.drop_duplicates(), {}),
        (folds[folds["part"] != "train"], {}),
    ):
        assert auc(bring(table, "--json", **csv).json()["runs"][0]) == 1


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda t: t.drop(columns="prediction"), [], 'one column "prediction"'),
        (lambda t: t.assign(prediction=""), [], "holds no prediction"),
        (lambda t: t.assign(prediction="75"), [], 'row 2, column "prediction": "75"'),
        (lambda t: t.assign(fold="0"), [], "not a fold"),
        (lambda t: t.replace({"comment_id": {"c7": "x7"}}), [], '"x7" is not a labelled comment'),
        (lambda t: pd.concat([t, t[:1].assign(prediction="0.5")]), [], "another prediction"),
        (lambda t: t.drop(t.index[t["part"] == "test"][0]), [], "1 validation or test"),
        (lambda t: t, ["--seed", 1], "the seed differs"),
        (lambda t: t[t["fold"] == "1"].drop(columns="fold"), [], "its own training comments"),
        (lambda t: t, ["--keep-together", "page"], "Keep together must be"),
    ],
)
def test_wrong_predictions_store_nothing(study, folds, bring, spoil, options, message):
    outcome = bring(spoil(folds), *options)
    assert (outcome.status, runs.all_runs(study)) == (1, [])
    assert message in outcome.err


def test_splits_that_cannot_be_checked_and_unused_folds_are_pointed_out(folds, bring):
    bare = folds.drop(columns="part")
    assert "cannot be checked" in bring(bare, "--seed", 1).err
    assert bring(bare[folds["part"] != "train"]).err == ""
    assert "Only the first 2" in bring(folds, "--folds", 2).err


def test_an_option_that_no_model_takes_is_pointed_out(cli, study):
    said = cli("train", "study", "--model", "tfidf", "--folds", 1, "--learning-rate", 0.1).err
    assert said.count("is ignored") == 1
    assert "--learning-rate is ignored" in said


def test_a_ranking_imports_as_the_next_study(cli, study, tmp_path):
    options = ["--model", "ca-tfidf", "--out", tmp_path / "next.csv", "--top", 4, "--json"]
    assert cli("needs-context", "study", *options).json()["gain"]["value"] > 0
    assert cli("import", tmp_path / "next.csv", "--study", "next").status == 0
    seeded = unrated(studies.get(study.workspace, "next"))
    assert (len(seeded), seeded["parent"].ne("").all()) == (4, True)


def test_embed_reaches_the_known_roc_auc_and_probe_on_the_cat_data(cli, workspace):
    cli("import", shared_file("cat/cat_small.csv"), "--study", "cat")
    run, aware = cli("train", "cat", "--model=embed", "--model=ca-embed", "--json").json()["runs"]
    assert auc(run) == pytest.approx(0.80, abs=0.02)
    assert aware["parent_gain"]["low"] > 0
    assert aware["shift_correlation"]["value"] == pytest.approx(0.14, abs=0.07)
    assert probes.ceiling(runs.all_runs(studies.get(workspace, "cat"))[1])[0].value == (
        pytest.approx(0.553333, abs=1e-6)
    )
