"""Gold files and submissions as people make them, and files that a run scores."""

import pandas as pd
import pytest

from tests.factories import make_study
from tests.toy_levels import corpus, write_submission


def evaluate(cli, gold, *rest):
    return cli("evaluate", "--gold", gold, *rest, "--json").json()


def export_labels(cli, study, path):
    exported = cli("export", study, "labels", "--out", path)
    assert exported.status == 0, exported.err
    return pd.read_csv(path)


@pytest.mark.parametrize("options", [(), ("--scheme", "cctk")])
def test_an_exports_own_labels_are_a_perfect_submission(cli, workspace, tmp_path, options):
    # By the mean the first is toxic and the second is not. Their medians say the opposite.
    make_study(workspace, [[0]] * 4, [[1, 1, 2], [0, 0, 1, 2, 2], [0, 0, 0], [2, 3, 3]])
    table = export_labels(cli, "study", tmp_path / "gold.csv")
    assert list(table["label_context"]) == [1, 0, 0, 1]
    ours = write_submission(tmp_path / "ana_task1.tsv", table["label_context"])
    found = evaluate(cli, tmp_path / "gold.csv", ours, *options)
    assert found["submissions"][0]["f1"] == 1
    assert "with context are used" in found["warnings"][0]
    assert 'goes by "label_context"' in found["warnings"][1]


def test_an_exports_features_are_found(cli, tmp_path):
    corpus(22).to_csv(tmp_path / "train.csv", index=False)
    cli("import", tmp_path / "train.csv", "--study", "s", "--scheme", "detoxis")
    table = export_labels(cli, "s", tmp_path / "gold.csv")
    ours = write_submission(tmp_path / "ana.tsv", table["level_context"])
    found = evaluate(cli, tmp_path / "gold.csv", ours)
    assert (found["teams"][0]["features"]["insult"]["f1"]["n"], found["warnings"]) == (4, [])


def test_features_are_marked_as_in_an_import(cli, tmp_path):
    (tmp_path / "gold.csv").write_text("level,insult\n2,x\n0,\n1,X\n0,no\n")
    ours = write_submission(tmp_path / "ana.tsv", [2, 0, 1, 0])
    found = evaluate(cli, tmp_path / "gold.csv", ours)
    assert found["teams"][0]["features"]["insult"]["f1"]["n"] == 2


def test_a_file_for_the_first_task_has_no_levels(cli, tmp_path):
    gold = write_submission(tmp_path / "gold.tsv", [0, 1, 1, 2])
    answers = {"ana_task1": [0, 1, 1, 1], "ana_task2": [1, 0, 0, 0], "bo": [0, 1, 1, 1]}
    files = [write_submission(tmp_path / f"{name}.tsv", answers[name]) for name in answers]
    found = evaluate(cli, gold, *files, "--rank-by", "cem")
    assert [each["cem"] is None for each in found["submissions"]] == [True, False, False]
    assert [team["best"] for team in found["teams"]] == ["bo", "ana_task2"]
    [warning] = found["warnings"]
    assert warning.startswith("bo.tsv holds only 0 and 1, which are scored as levels")

    flags = write_submission(tmp_path / "gold_task1.tsv", [0, 1, 1, 1])
    [scored] = evaluate(cli, flags, files[1])["submissions"]
    assert scored["cem"] is None
