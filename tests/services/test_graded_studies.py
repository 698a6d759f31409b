"""Importing, adjudicating, analysing and exporting under schemes with levels and features."""

import json

import krippendorff
import pandas as pd
import pytest

from cctk.errors import InputError, NotFoundError
from cctk.exports import report, writing
from cctk.services.study import adjudication, dataset, studies
from cctk.services.study.selection import Selected
from cctk.services.transfer import imports
from cctk.services.transfer.imports import ImportOptions
from tests import threads_corpus
from tests.threads_corpus import ROWS

DETOXIS = ImportOptions(scheme="detoxis")


@pytest.fixture
def corpus(tmp_path):
    return threads_corpus.write(tmp_path / "train.csv")


@pytest.fixture
def rated(workspace, tmp_path):
    scheme, ratings = threads_corpus.write_five_codes(tmp_path)
    imports.import_files(workspace, "ton", [ratings], ImportOptions(scheme=str(scheme)))
    return studies.get(workspace, "ton")


def marked(data):
    return [set(row.index[row == 1]) for _, row in data.features("context").iterrows()]


def test_the_corpus_layout_needs_only_its_scheme(workspace, corpus):
    done = imports.import_files(workspace, "s", [corpus], DETOXIS)
    data = dataset.load(studies.get(workspace, "s"))
    assert done.warnings == [
        'train.csv, row 8, column "toxicity": the label contradicts the level, so the row is kept '
        "by its level."
    ]
    assert data.texts["comment_id"].tolist() == [row[1] for row in ROWS]
    assert data.labels["level_context"].tolist() == [row[6] for row in ROWS]
    assert data.labels["label_context"].tolist() == [int(row[6] > 0) for row in ROWS]
    assert marked(data) == [set(row[4].split()) for row in ROWS]
    assert data.threads["thread"].tolist() == ["0_001"] * 5 + ["0_006", "1_001", "1_001"]
    assert data.threads["article"].tolist() == [row[0] for row in ROWS]
    assert data.threads["ancestors"].iloc[4] == tuple(ROWS[at][3] for at in (1, 2, 0, 3))
    assert (data.arms, data.study.target) == (("context",), 3)
    assert not imports.import_files(workspace, "s", [corpus]).changes_anything


def test_the_test_file_brings_comments_and_nothing_else(workspace, tmp_path):
    path = threads_corpus.write(tmp_path / "test.csv", labelled=False)
    done = imports.import_files(
        workspace, "s", [path], ImportOptions(scheme="detoxis", language="ES")
    )
    data = dataset.load(studies.get(workspace, "s"))
    assert (done.summary(), done.warnings, data.study.language) == ("8 comments", [], "es")
    assert data.features("context").isna().all(axis=None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("otra vez.,0,", "otra vez.,1,", 'row 3.*features \\["argumentation"\\] here'),
        ("otra vez.,0,", "otra vez.,2,", 'row 3, column "argumentation".*Write 1 or 0'),
        (",1,3", ",1,2", "row 6.*level 2 here, and with 3 in the study"),
        (",1,3", ",1,4", 'row 6, column "toxicity_level".*not a code'),
    ],
)
def test_a_file_that_contradicts_the_study_or_scheme_is_refused(
    workspace, corpus, old, new, message
):
    imports.import_files(workspace, "s", [corpus], DETOXIS)
    corpus.write_text(corpus.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        imports.import_files(workspace, "s", [corpus])


def test_features_ticked_by_hand_leave_the_other_cells_empty(workspace, tmp_path):
    path = tmp_path / "ticked.csv"
    path.write_text("text,Target person,level\none,X,1\ntwo,,0\n")
    done = imports.import_files(workspace, "s", [path], DETOXIS)
    features = dataset.load(studies.get(workspace, "s")).features("context")
    assert features["target_person"].tolist() == [1, 0]
    assert 'no column for "argumentation"' in done.warnings[0]


def test_labels_follow_the_median_and_features_the_majority(rated):
    data = dataset.load(rated)
    assert data.labels["level_context"].tolist() == [-2, 1, 20, -1]
    assert data.labels["label_context"].tolist() == [0, 0, 1, 0]
    assert marked(data) == [set(), {"ironie"}, {"ironie", "*grossièreté*"}, set()]
    listed = adjudication.docket(data, "context")
    assert listed["on_level"].tolist() == [False, True, True, False]
    assert listed["disputed"].tolist() == [False, True, True, True]


def test_each_question_has_its_agreement_and_shares(rated):
    found = Selected(dataset.load(rated)).questions["context"]
    irony = found.features["ironie"]
    expected = krippendorff.alpha(
        [[0, 1, 1, 1], [0, 1, 1, 0], [0, 0, 0, 0]], level_of_measurement="nominal"
    )
    assert irony.agreement.coefficients["alpha_nominal"].value == pytest.approx(expected)
    assert found.toxic_or_not.coefficients["pairwise"].value == pytest.approx((3 + 1 / 3) / 4)
    assert found.level.coefficients["pairwise"].value == pytest.approx((2 + 2 / 3) / 4)
    assert [share.value for share in irony.by_level.values()] == [0, 0, 1, None, 1]
    assert (irony.together["*grossièreté*"].value, irony.together["*grossièreté*"].n) == (0.5, 2)


def test_adjudicating_changes_labels_and_no_agreement(rated):
    before, version = Selected(dataset.load(rated)), dataset.version(rated)
    adjudication.settle(rated, "b", "context", 20, ["ironie"])
    adjudication.settle(rated, "b", "context", 10, ["Grossièreté"])
    after = Selected(dataset.load(rated))
    settled = after.data.labels.iloc[1]
    assert settled[["label_context", "level_context", "source_context"]].tolist() == [
        1,
        10,
        "adjudication",
    ]
    assert marked(after.data)[1] == {"*grossièreté*"}
    assert dataset.version(rated) != version
    assert after.agreement.to_json() == before.agreement.to_json()
    assert after.data.all_ratings.equals(before.data.all_ratings)
    adjudication.reopen(rated, "b", "context")
    assert dataset.load(rated).labels.equals(before.data.labels)
    with pytest.raises(NotFoundError):
        adjudication.reopen(rated, "b", "context")
    with pytest.raises(InputError, match="0 is not a code"):
        adjudication.settle(rated, "b", "context", 0)


@pytest.mark.parametrize("kind", ["labels", "ratings", "archive"])
def test_an_export_imports_to_the_same_levels_features_and_threads(rated, tmp_path, kind):
    if kind != "ratings":
        adjudication.settle(rated, "b", "context", 10, [])
    path = tmp_path / ("out.zip" if kind == "archive" else "out.csv")
    writing.export(rated, kind, path)
    options = ImportOptions(scheme=None if kind == "archive" else str(tmp_path / "ton.toml"))
    assert imports.import_files(rated.workspace, "again", [path], options).warnings == []
    first, again = dataset.load(rated), dataset.load(studies.get(rated.workspace, "again"))
    assert again.labels["level_context"].tolist() == first.labels["level_context"].tolist()
    assert marked(again) == marked(first)
    assert again.threads["ancestors"].tolist() == first.threads["ancestors"].tolist()


def test_commands_list_settle_and_report(rated, cli, tmp_path):
    assert cli("adjudicate", "ton", "c", "--level", "10", "--features", "").status == 0
    waiting = json.loads(cli("adjudicate", "ton", "--json").out)["open"]
    assert [(case["comment_id"], len(case["ratings"])) for case in waiting] == [("b", 3), ("d", 3)]
    questions = json.loads(cli("agreement", "ton", "--json").out)["questions"]["context"]
    assert questions["features"]["ironie"]["share"]["value"] == 0.25
    assert "Toxic or not" in cli("agreement", "ton").out
    writing.export(rated, "labels", tmp_path / "labels.csv")
    sources = pd.read_csv(tmp_path / "labels.csv")["source_context"]
    assert sources.tolist() == ["ratings", "ratings", "adjudication", "ratings"]
    page = report.html(rated)
    assert "Features by level" in page
    assert "haineux <b>" not in page
    assert "unsure rating" not in page
