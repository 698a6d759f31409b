"""Training on levels, and the leaderboard's commands."""

import pandas as pd
import pytest

from cctk.models.config import RunConfig
from cctk.services.runs import fitting, run_queue, runs
from cctk.services.study import setup, studies
from cctk.training import folds
from tests.toy_levels import corpus, write_submission

GOLD = [0, 0, 0, 0, 0, 1, 1, 2, 2, 3]
CLOSE = [0, 0, 0, 0, 1, 1, 0, 2, 3, 3]
LEVEL_KEYS = {"cem", "rbp", "accuracy", "mae", "pearson"}


@pytest.fixture
def gold(tmp_path):
    table = corpus(10).assign(toxicity_level=GOLD, toxicity=[int(level > 0) for level in GOLD])
    table.assign(insult=[0] * 7 + [1] * 3).to_csv(tmp_path / "gold.csv", index=False)
    return tmp_path / "gold.csv"


@pytest.fixture
def study(cli, workspace, tmp_path):
    table = corpus()
    table.loc[1::20, "comment"] = "the same words in each article"
    table.loc[2::20, "comment"] += " https://example.org/a"
    table.to_csv(tmp_path / "train.csv", index=False)
    imported = cli("import", tmp_path / "train.csv", "--study", "s", "--scheme", "detoxis")
    assert imported.status == 0, imported.err
    return studies.get(workspace, "s")


def test_teams_are_ranked_by_their_best_run(cli, gold, tmp_path):
    answers = {"ana_run1": [0] * 10, "ana_run2": GOLD, "bo": CLOSE, "cy": CLOSE}
    files = [write_submission(tmp_path / f"{name}.tsv", answers[name]) for name in answers]
    found = cli("evaluate", "--gold", gold, *files, "--json").json()
    zeros, _, close, _ = found["submissions"]

    assert (close["cem"], zeros["cem"]) == pytest.approx((0.827782, 0.505694), abs=1e-6)
    assert (close["f1"], close["accuracy"], close["estimates"]["f1"]["n"]) == (0.8, 0.7, 10)
    assert (zeros["f1"], zeros["precision"]) == (0, None)
    assert zeros["estimates"]["precision"]["reason"] == "no comment is flagged"
    ranks = [(team["best"], team["rank"]) for team in found["teams"]]
    assert ranks == [("ana_run2", 1), ("bo", 2), ("cy", 2)]
    features = found["teams"][1]["features"]
    assert features["insult"]["accuracy"]["value"] == pytest.approx(2 / 3)
    assert features["sarcasm"]["f1"]["reason"] == "no comment has this feature"
    assert (found["hardest"][0]["row"], found["hardest"][0]["missed_by"]) == (6, 3)
    printed = cli("evaluate", "--gold", gold, *files, "--rank-by", "mae").out
    assert printed.startswith("ana leads among 3 teams, with MAE 0.000")


def test_missing_repeated_and_unknown_rows_are_named(cli, gold, tmp_path):
    (tmp_path / "bad.tsv").write_text("".join(f"{row}\t0\n" for row in [0, 1, 1, *range(3, 9), 12]))
    wrong = write_submission(tmp_path / "wrong.tsv", [7, "0.4", *GOLD[2:]])
    refused = cli("evaluate", "--gold", gold, tmp_path / "bad.tsv", wrong, "--json")
    assert (bool(refused.status), refused.out) == (True, "")
    assert "Missing rows: 2, 9. Repeated rows: 1. Unknown rows: 12." in refused.err
    assert "line 1: 7 is not a label" in refused.err
    assert "wrong.tsv, line 2" in refused.err


@pytest.mark.parametrize(
    ("line", "start", "encoding"),
    [
        ("{}\t{}\r\n", "", "utf-16"),
        ("{},{}.0\n", "id,label\n", "utf-8-sig"),
        ('"{}";"{},0"\r', "", "cp1252"),
        ("{:.18e} {:.18e}\n", "", "utf-8"),
        (" {}  {} \n\n", "\n", "utf-8"),
    ],
)
def test_a_submission_reads_the_same_however_it_was_saved(line, start, encoding, cli, tmp_path):
    lines = [line.format(*pair) for pair in enumerate(CLOSE)]
    (tmp_path / "saved.txt").write_bytes((start + "".join(reversed(lines))).encode(encoding))
    gold = write_submission(tmp_path / "gold.tsv", GOLD)
    [found] = cli("evaluate", "--gold", gold, tmp_path / "saved.txt", "--json").json()[
        "submissions"
    ]
    assert found["cem"] == pytest.approx(0.827782, abs=1e-6)


def test_the_scheme_says_what_a_code_means(cli, gold, tmp_path):
    flags = write_submission(tmp_path / "flags.tsv", [0] * 7 + [1] * 3)
    command = ["evaluate", "--gold", gold, flags, "--scheme", "cctk", "--json"]
    assert "--scale" in cli(*command).err
    found = cli(*command, "--scale", "binary").json()
    assert (found["submissions"][0]["f1"], found["submissions"][0]["cem"]) == (1, None)
    assert "contradicts" in found["warnings"][0]


def test_a_level_run_is_judged_scores_and_submits(cli, study, tmp_path):
    command = ["train", "s", "--model", "bow", "--model", "random", "--folds", 2]
    bow, chance = cli(*command, "--target", "level", "--json").json()["runs"]
    assert all(subset.keys() >= LEVEL_KEYS for subset in bow["subsets"].values())
    assert bow["subsets"]["all"]["cem"]["value"] > 0.85 > chance["subsets"]["all"]["cem"]["value"]
    [binary] = cli("train", "s", "--model", "tfidf", "--folds", 1, "--json").json()["runs"]
    assert binary["subsets"]["all"]["roc_auc"]["value"] > 0.9
    assert not LEVEL_KEYS & binary["subsets"]["all"].keys()
    assert "chain-bow" in cli("train", "s", "--model", "tfidf", "--target", "level").err

    assert "Pearson" in cli("results", "s", "--predictions", tmp_path / "p.csv").out
    rows = pd.read_csv(tmp_path / "p.csv").query(f"run == {bow['id']} and part == 'test'")
    accuracy = (rows["level"] == rows["predicted_level"]).groupby(rows["fold"]).mean().mean()
    assert bow["subsets"]["all"]["accuracy"]["value"] == pytest.approx(accuracy)
    assert cli("score", bow["id"], "vermin destroy", "--json").json()["level"] == 3

    fresh, out = corpus(44, seed=1), tmp_path / "ours.tsv"
    fresh.to_csv(tmp_path / "gold.csv", index=False)
    fresh.loc[:, :"comment"].to_csv(tmp_path / "test.csv", index=False)
    assert cli("write-submission", bow["id"], tmp_path / "test.csv", "--out", out).status == 0
    both = ["--run", bow["id"], "--run", binary["id"]]
    found = cli("evaluate", "--gold", tmp_path / "gold.csv", out, *both, "--json").json()
    written, direct, flags_only = found["submissions"]
    assert written["estimates"] == direct["estimates"]
    assert (written["cem"] > 0.85, flags_only["cem"], found["warnings"]) == (True, None, [])
    assert "flatter" in cli("evaluate", "--gold", tmp_path / "train.csv", *both).err


@pytest.mark.parametrize(("unit", "size"), [("thread", 4), ("article", 20)])
def test_a_split_keeps_each_thread_or_article_in_one_part(unit, size, study):
    config = RunConfig("bow", keep_together=unit)
    [plan] = run_queue.plans_for(study, [config], run_queue.examples(study))
    for fold in plan.parts:
        used = plan.examples.assign(part=plan.parts[fold]).query("part != ''")
        assert used.groupby(used.index // size)["part"].nunique().max() == 1
        assert used.groupby("text")["part"].nunique().max() == 1
        assert used["part"].value_counts(normalize=True)["test"] == pytest.approx(0.2, abs=0.05)
    assert len(plan.parts.T.drop_duplicates()) > 2


def test_a_model_can_read_the_thread_with_placeholders(cli, study, monkeypatch, tmp_path):
    tasks = []

    def run_fold(task, *rest):
        tasks.append(task)
        return folds.run_fold(task, *rest)

    monkeypatch.setattr(fitting, "run_fold", run_fold)
    command = ["train", "s", "--model", "ca-tfidf", "--thread", "--placeholders", "--folds", 1]
    [run] = cli(*command, "--json").json()["runs"]
    read = pd.concat([tasks[0].train, tasks[0].validation, tasks[0].test]).sort_index()
    assert read["parent"][3].split("\n") == read["text"][[2, 1, 0]].tolist()
    assert read["text"][2].endswith(" URL")

    cli("score-file", run["id"], tmp_path / "train.csv", "--out", tmp_path / "scored.csv")
    again = pd.read_csv(tmp_path / "scored.csv", index_col="comment_id")["probability"]
    stored = runs.predictions(runs.get(study.workspace, run["id"]))
    assert again[stored["comment_id"]].tolist() == pytest.approx(stored["prediction"].tolist())


def test_default_encoders_follow_the_language(study):
    study = setup.change(study, language="es")
    configs = [RunConfig(model) for model in ("embed", "bert", "multitask-bert")]
    plans = run_queue.plans_for(study, configs, run_queue.examples(study))
    assert all("multilingual" in plan.config.encoder for plan in plans)


def test_an_outside_model_gets_the_same_whole_articles(cli, study, tmp_path):
    file, options = tmp_path / "folds.csv", ["--keep-together", "article", "--folds", 2]
    cli("runs", "export-folds", "s", "--out", file, *options)
    pd.read_csv(file, dtype=str).assign(prediction=0.5).to_csv(file, index=False)
    assert "kept together" in cli("runs", "import", "s", file, "--name", "llm").err
    assert cli("runs", "import", "s", file, "--name", "llm", *options).status == 0
    cli("train", "s", "--model", "random", *options)
    theirs, ours = runs.all_runs(study)
    assert theirs.comparable_with(ours)


def test_gold_lines_of_zeros_and_ones_are_not_taken_for_levels_silently(cli, tmp_path):
    flags = write_submission(tmp_path / "gold.tsv", [0, 1, 1])
    levels = write_submission(tmp_path / "ana.tsv", [0, 2, 3])
    assert "read as levels" in cli("evaluate", "--gold", flags, levels).err
    refused = cli("evaluate", "--gold", flags, levels, "--scheme", "cctk")
    assert (refused.status, "only 0 and 1" in refused.err) == (1, True)


def test_level_runs_are_compared_and_sliced_by_level_metrics(cli, study):
    cli("train", "s", "--model", "bow", "--model", "random", "--target", "level")
    cli("train", "s", "--model", "random")
    assert cli("compare", 1, 2, "--metric", "mae", "--json").json()["verdict"] == "better"
    sliced = cli("inspect", 2, "--by", "parent", "--metric", "cem", "--json").json()["slices"]
    assert {(row["metric"], 0 < row["value"] < 1) for row in sliced} == {("CEM", True)}
    assert "predicts no levels" in cli("compare", 1, 3, "--metric", "cem").err
