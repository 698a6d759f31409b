"""The commands that read results and use saved models."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from cctk.models.config import RunConfig
from cctk.services.runs import run_queue
from cctk.services.scoring import audit
from cctk.services.workspace.downloads import PinnedFile
from tests.factories import make_study
from tests.toy_comments import toy_study, trained
from tests.toy_runs import CASES, simulated_runs


@pytest.fixture
def run(workspace):
    return trained(toy_study(workspace, 60), RunConfig("ca-tfidf", folds=2))[0].pk


def test_a_runs_short_name_is_shown_only_with_its_explanation(cli, run, tmp_path):
    gold = tmp_path / "gold.csv"
    gold.write_text("text,parent,label\nyou fool,hello,1\nthank you,hello,0\n")
    for command in (
        ("results", "study"),
        ("inspect", run, "--by", "parent"),
        ("evaluate", "--gold", gold, "--run", run, "--scheme", "cctk"),
    ):
        printed = cli(*command).out
        assert "ca-tfidf @C" in printed
        assert "@C was trained on labels given with context. A model named ca- also" in printed
    for command in (
        ("score", run, "you fool"),
        ("score", run, "you fool", "--fold", 9),
        ("compare", run, run),
        ("api", "publish", run),
        ("export-model", run, "--out", tmp_path / "model"),
        ("runs", "delete", run),
    ):
        said = cli(*command).err
        assert "tfidf (reads the parent, trained on labels given with context" in said
        assert "@C" not in said
        assert "ca-" not in said


def by_scikit_learn(rows, validation):
    """One fold's metrics, less those that are undefined in it."""
    labels, scores = rows["label"], rows["prediction"]
    precision, recall, cuts = sk.precision_recall_curve(
        *validation[["label", "prediction"]].T.values
    )
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    tuned = cuts[np.isclose(f1, f1.max())].max()
    found = {"brier": sk.mean_squared_error(labels, scores)}
    if both := labels.nunique() == 2:
        found["roc_auc"] = sk.roc_auc_score(labels, scores)
        found["pr_auc"] = sk.average_precision_score(labels, scores)
    for suffix, flags in (("", scores >= 0.5), ("_tuned", scores >= tuned)):
        three = sk.precision_recall_fscore_support(
            labels, flags, average="binary", zero_division=np.nan
        )
        found |= {name + suffix: three[at] for at, name in enumerate(("precision", "recall", "f1"))}
        if both and flags.nunique() == 2:
            found[f"mcc{suffix}"] = sk.matthews_corrcoef(labels, flags)
    return found


def test_every_figure_equals_scikit_learns_on_the_exported_predictions(cli, workspace, tmp_path):
    codes = np.random.default_rng(0).choice([0, 2], (2, 200, 3), p=[0.75, 0.25])
    study = make_study(workspace, codes[0].tolist()[:180], codes[1].tolist())
    simulated_runs(study, [(RunConfig("tfidf"), 1)])
    [found] = cli("results", "study", "--json", "--predictions", tmp_path / "p.csv").json()["runs"]
    rows = pd.read_csv(tmp_path / "p.csv")
    assert ",".join(rows) == "run,fold,part,comment_id,label,switched,prediction"
    assert (set(rows["run"]), found["status"]) == ({found["id"]}, "done")
    test, validation = (rows[rows["part"] == part] for part in ("test", "validation"))
    subsets = {"switched": test.query("switched == 1"), "not_switched": test.query("switched == 0")}
    assert sum(map(len, subsets.values())) < len(test)
    for name, subset in (subsets | {"all": test}).items():
        expected = pd.DataFrame(
            by_scikit_learn(part, validation[validation["fold"] == fold])
            for fold, part in subset.groupby("fold")
        )
        assert found["subsets"][name].keys() - set(expected) == {"prg_auc"}
        for metric, values in expected.items():
            ours = found["subsets"][name][metric]
            assert ours["value"] == pytest.approx(values.mean(), abs=1e-12)
            assert ours["folds_left_out"] == 5 - values.count()
    text = cli("results", "study").out
    assert f"{found['subsets']['all']['roc_auc']['value']:.3f} [" in text


def test_a_run_with_no_fold_yet_has_reasons_in_place_of_figures(cli, workspace):
    study = toy_study(workspace)
    assert cli("results", "study", "--json").json() == {"runs": []}
    [run] = run_queue.queue(study, [RunConfig("tfidf")])
    [found] = cli("results", "study", "--json").json()["runs"]
    assert found["subsets"]["all"]["f1"] == {"value": None, "reason": "no fold has finished"}
    assert "queued" in cli("results", "study").out
    assert "has not finished a fold" in cli("inspect", run.pk).err
    assert "no saved model" in cli("score", run.pk, "hello").err


def test_compare_inspect_and_hardest(cli, workspace, tmp_path):
    skills = [(RunConfig("ca-tfidf"), 12), (RunConfig("tfidf"), 0.2)]
    good, poor = (run.pk for run in simulated_runs(toy_study(workspace, 200), skills))
    out = tmp_path / "out.csv"
    assert cli("compare", good, poor, "--comments", out, "--json").json()["verdict"] == "better"
    assert "Difference" in pd.read_csv(out)
    assert "is worse than" in cli("compare", poor, good).out
    found = cli(
        "inspect", poor, "--threshold", 0, "--by", "shift", "--curves", out, "--json"
    ).json()
    assert (found["confusion"][0]["fn"], found["metrics"][1]["value"]) == (0, 1)
    assert [row["slice"] for row in found["slices"]] == ["No shift", "Over 0.5"]
    assert set(pd.read_csv(out)["curve"]) == {"roc", "pr"}
    assert cli("hardest", "study", "--out", out).status == 0
    assert "Runs wrong" in pd.read_csv(out)


def test_score_and_score_file_agree(cli, run, tmp_path):
    rude = cli("score", run, "you stupid idiot", "--words", "--json").json()
    kind = cli("score", run, "thanks", "--parent", "moron", "--fold", 2, "--json").json()
    assert (rude["flagged"], rude["fold"], kind["fold"]) == (True, 1, 2)
    assert max(rude["words"]["comment"], key=lambda word: word["effect"])["text"] != "you "
    (tmp_path / "in.csv").write_text("user,agent\nthanks,moron\n")
    options = ["--map", "text=user", "--map", "parent=agent", "--fold", 2]
    cli("score-file", run, tmp_path / "in.csv", "--out", tmp_path / "out.xlsx", *options)
    scored = pd.read_excel(tmp_path / "out.xlsx", engine="calamine")
    assert scored["probability"][0] == pytest.approx(kind["probability"])


def test_mistakes_name_their_cause(cli, run, tmp_path):
    file = tmp_path / "in.csv"
    file.write_text("text\nhello\n")
    mistakes = {
        ("score", 999, "hello"): "There is no run 999",
        ("score", run, " "): "The comment is empty",
        ("score", run, "hello", "--fold", 9): "has not finished a fold 9",
        ("score-file", run, file, "--out", file): "would overwrite",
        ("compare", run, run, "--metric", "luck"): '"luck" is not a metric',
        ("inspect", run, "--threshold", "nan"): "from 0 to 1",
        ("export-model", run, "--out", tmp_path): "already exists",
        ("api", "publish", run, "--language", "english"): "not a language code",
        ("api", "add-key", "bot", "--per-minute", 0): "A quota is 1 to",
        ("api", "revoke-key", "bot"): "no key named",
    }
    for arguments, message in mistakes.items():
        outcome = cli(*arguments)
        assert (outcome.status, outcome.out) == (1, "")
        assert message in outcome.err


def test_audit_downloads_its_cases_and_the_export_carries_it(cli, run, tmp_path, monkeypatch):
    (tmp_path / "cases.csv").write_bytes(CASES.encode())
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as host:
        url = f"http://127.0.0.1:{host.server_port}/cases.csv"
        pinned = PinnedFile(url, hashlib.sha256(CASES.encode()).hexdigest(), "cases.csv")
        monkeypatch.setattr(audit, "HATECHECK", pinned)
        threading.Thread(target=host.handle_request, daemon=True).start()
        found = cli("audit", run, "--json").json()
    assert (found["accuracy"]["n"], set(found["targets"])) == (6, {"elves", "dwarves"})
    assert cli("export-model", run, "--out", tmp_path / "model").status == 0
    card = (tmp_path / "model" / "README.md").read_text()
    assert "still rude" in card
    assert cli("model-card", run).out.strip() == card.strip()


def test_publishing_and_keys(cli, run):
    cli("api", "publish", run, "--fold", 2)
    key = cli("api", "add-key", "bot", "--per-minute", 30).out.strip()
    assert cli("api", "status", "--json").json() == {
        "published": {"run": run, "fold": 2, "languages": ["en"]},
        "keys": [{"name": "bot", "per_minute": 30}],
    }
    assert key not in cli("api", "status").out
    cli("api", "revoke-key", "bot")
    cli("api", "unpublish")
    assert cli("api", "status", "--json").json() == {"published": None, "keys": []}
