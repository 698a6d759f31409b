"""Whether a run uses the parent: in `cctk results`, the report and `cctk runs probe`."""

import re
import shutil
from pathlib import Path

import pytest

from cctk.findings.results import noticing
from cctk.models.config import RunConfig
from cctk.services.runs import probes, runs
from cctk.services.study import studies
from cctk.training import swaps
from tests.factories import make_study
from tests.perspective_server import KEY, PerspectiveServer
from tests.toy_comments import sentences, toy_study, trained

KEYS = ("parent_gain", "shift_correlation")


def test_a_run_that_reads_the_parent_is_probed_and_its_probe_travels(cli, workspace, tmp_path):
    toy_study(workspace)
    models = ["--model", "tfidf", "--model", "ca-tfidf", "--folds", 2]
    blind, aware = cli("train", "study", *models, "--json").json()["runs"]
    assert not blind.keys() & KEYS
    assert aware["parent_gain"]["low"] > 0
    assert aware["shift_correlation"]["low"] > 0.3
    said = " ".join(cli("results", "study").out.split())
    assert said.index("uses the parent") < said.index("of the ceiling") < said.index("ROC AUC")
    assert "no probe" in cli("runs", "probe", blind["id"]).err
    assert cli("runs", "probe", aware["id"], "--json").json()["runs"] == [aware]

    cli("export", "study", "archive", "--out", tmp_path / "study.zip")
    assert cli("import", tmp_path / "study.zip", "--study", "again").status == 0
    copy = cli("results", "again", "--json").json()["runs"][1]
    assert [copy[key] for key in KEYS] == [aware[key] for key in KEYS]
    cli("report", "again", "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "moves where people moved" in report
    assert "Where the model and people part" in report


def test_saved_models_give_the_probe_that_training_would(cli, workspace, monkeypatch):
    study, config = toy_study(workspace, 60), RunConfig("ca-tfidf", folds=2, placeholders=True)
    with monkeypatch.context() as patch:
        patch.setattr(swaps, "probe", lambda *_: None)
        earlier, lost = trained(study, config) + trained(study, config)
    before = runs.predictions(earlier)
    assert f"cctk runs probe {earlier.pk}" in " ".join(cli("results", "study").out.split())
    [probed] = cli("runs", "probe", earlier.pk, "--json").json()["runs"]
    [fresh] = trained(study, config)
    for key, figure in noticing.to_json(fresh).items():
        assert probed[key] == pytest.approx(figure)
    assert runs.predictions(earlier).equals(before)
    shutil.rmtree(lost.folder)
    assert "no saved models" in cli("runs", "probe", lost.pk).err


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_run_can_be_probed(cli, workspace, release):
    archive = Path(__file__).parents[1] / "releases" / release / "archive.zip"
    cli("import", archive, "--study", "old")
    run = next(filter(probes.applies, runs.all_runs(studies.get(workspace, "old"))))
    assert probes.of(run).gain.reason == "the run has not been probed"
    assert cli("runs", "probe", run.pk, "--json").json()["runs"][0]["parent_gain"]["value"] > 0


def test_a_server_is_probed_only_when_that_is_asked_for(cli, workspace, monkeypatch):
    toy_study(workspace, 60)
    monkeypatch.setenv("CCTK_PERSPECTIVE_KEY", KEY)
    with PerspectiveServer() as server:
        options = ["--server", server.url, "--requests-per-second", 1000, "--folds", 1, "--json"]
        [run] = cli("train", "study", "--model", "ca-conc-perspective", *options).json()["runs"]
        assert (run["parent_gain"]["value"], len(server.requests)) == (None, 24)
        outcome = cli("runs", "probe", run["id"], "--json")
        assert len(server.requests) == 24 + 24
    assert "leave this machine" in outcome.err
    assert "up to 24 requests" in outcome.err
    assert outcome.json()["runs"][0]["parent_gain"]["n"] == 12


def test_one_arm_has_a_gain_and_no_tracking_and_one_parent_has_neither(workspace):
    rude = [row % 3 == 0 for row in range(90)]
    codes, texts = [[2 * flag] for flag in rude], sentences([False] * 90)
    for name, parents, expected in (
        ("rough", sentences(rude, 1), "uses the parent: .* people moved is unknown: .* both arms"),
        ("same", ["the same parent"] * 90, "does not use the parent: .* none of its predictions"),
    ):
        study = make_study(workspace, context=codes, name=name, texts=texts, parents=parents)
        [run] = trained(study, RunConfig("ca-tfidf", folds=1))
        assert re.search(expected, noticing.sentence(run))
        assert not [*noticing.shifts(run), *noticing.parting(run)]
