"""Gold files and submissions as people make them, and files that a run scores."""

import re

import pandas as pd
import pytest

from cctk.models.config import RunConfig
from tests.factories import make_study
from tests.toy_comments import sentences, trained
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


@pytest.fixture
def run(workspace):
    """It flags rude words alone, as the no-context labels do."""
    rude = [row % 3 == 0 for row in range(60)]
    study = make_study(workspace, [[2 * flag] for flag in rude], texts=sentences(rude))
    return trained(study, RunConfig("tfidf", "no_context", folds=1))[0]


@pytest.mark.parametrize(
    ("content", "labels", "said"),
    [
        ('text\nlovely friend\n""\nstupid idiot\n""\n', "0.1.", "count as empty comments: 2"),
        ("text,parent\n,\nstupid idiot,hi\n\n", ".1", "count as empty comments: 1"),
        ("id,text\na,\n\nb,stupid idiot\n", ".1", "are not counted: 1"),
    ],
)
def test_a_submission_keeps_the_row_of_an_empty_comment(cli, run, tmp_path, content, labels, said):
    (tmp_path / "test.csv").write_text(content)
    done = cli("write-submission", run.pk, tmp_path / "test.csv", "--out", tmp_path / "ours.tsv")
    written = "".join(line[-1] for line in (tmp_path / "ours.tsv").read_text().splitlines())
    assert re.fullmatch(labels, written)
    assert said in done.err


def test_a_scored_files_numbers_come_back_as_they_were(cli, run, tmp_path):
    (tmp_path / "in.csv").write_text("text,votes\n=1+1,-5\nhello,-0.25\n")
    cli("score-file", run.pk, tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv")
    assert (list(scored["votes"]), scored["text"][0]) == ([-5, -0.25], "'=1+1")
