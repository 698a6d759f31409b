"""Saved models at work: the inference process, the demo, files, the audit and cards."""

import io
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import psutil
import pytest
import yaml

import cctk
from cctk.errors import ConflictError, InputError, NotFoundError, UnavailableError
from cctk.exports import model_card
from cctk.findings import audits
from cctk.formats import hatecheck
from cctk.models.config import RunConfig
from cctk.models.registry import BERT
from cctk.services.background import job_files
from cctk.services.runs import run_queue, runs
from cctk.services.scoring import (
    audit,
    demo,
    file_scoring,
    functionalities,
    inference_client,
    publishing,
    saved_models,
)
from cctk.services.scoring.model_jobs import Upload, uploaded
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study import studies
from cctk.worker.runner import run_here
from tests.factories import shared_file
from tests.harness import wait_until
from tests.toy_comments import TINY_BERT, toy_study, trained
from tests.toy_runs import CASES, simulated_runs


@pytest.fixture
def model(workspace):
    [run] = trained(toy_study(workspace, name="<b>*x*"), RunConfig("ca-tfidf", folds=1))
    return saved_models.of(run)


def quiet(*_):
    pass


def finish(model, job_pk):
    return run_here(model.run.study.workspace, [job_pk], quiet)[0]


def inference_processes(pid=None):
    children = psutil.Process(pid).children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "cctk.worker.inference" in child.cmdline()]


def test_concurrent_callers_of_two_models_each_get_their_own_stored_prediction(model):
    study = model.run.study
    [bert] = trained(study, RunConfig("ca-sep-bert", folds=1, epochs=1, encoder=TINY_BERT))
    texts = run_queue.examples(study).set_index("comment_id")[["text", "parent"]]
    asked = [
        (saved_models.of(run).folder, tuple(texts.loc[row.comment_id]), row.prediction)
        for run in (model.run, bert)
        for row in runs.predictions(run).itertuples()
    ]
    asked.sort(key=lambda each: each[1])
    with ThreadPoolExecutor(16) as pool:
        scores = list(pool.map(lambda each: inference_client.predict(each[0], [each[1]])[0], asked))
    assert scores == pytest.approx([stored for *_, stored in asked], abs=1e-4)


def test_inference_outlives_a_bad_model_and_returns_after_being_killed(model, tmp_path):
    with pytest.raises(UnavailableError, match="holds no saved model"):
        inference_client.predict(tmp_path, [("hello", "")])
    before = inference_client.predict(model.folder, [("hello \ud83d", "")])
    [process] = inference_processes()
    process.suspend()
    waiting = inference_client.submit(model.folder, [("hello", "")])
    process.kill()
    with pytest.raises(UnavailableError, match="stopped"):
        waiting.result(60)
    assert inference_client.predict(model.folder, [("hello \ud83d", "")]) == before


def test_inference_exits_with_a_killed_server():
    script = (
        "from cctk.services.scoring import inference_client\n"
        "inference_client.submit('.', [('a', '')]).exception(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server:
        server.stdout.readline()
        [child] = inference_processes(server.pid)
        server.kill()
    assert wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_the_demo_reads_the_parent_and_finds_the_rude_word(model):
    reading = demo.read(model, "thanks friend", "you stupid idiot moron")
    assert reading.with_parent > reading.alone
    assert demo.read(model, "thanks friend", " ").with_parent is None
    found = demo.explain(model, "the page moron today", "river")
    assert max(found.comment, key=lambda piece: piece.effect).text == "moron "


def test_only_small_models_follow_typing(workspace):
    quick = [RunConfig(name) for name in ("ca-tfidf", "embed", "ca-embed")]
    slow = [RunConfig("embed", encoder=BERT), *map(RunConfig, ("blend", "bert", "hf:some/model"))]
    made = simulated_runs(toy_study(workspace), [(replace(c, folds=1), 1) for c in quick + slow])
    found = [demo.is_quick(SavedModel(run, 1, run.folder)) for run in made]
    assert found == [True] * len(quick) + [False] * len(slow)


def test_a_drawn_comment_switched_and_was_not_trained_on(model):
    plan = run_queue.plan_of(model.run)
    known = plan.examples.assign(part=plan.parts[1]).set_index("text")
    first = demo.draw([model])
    assert tuple(known.loc[first.text, ["part", "switch", "parent"]]) == (
        "test",
        "up",
        first.parent,
    )
    assert demo.known([model], first).switch == "up"
    assert demo.draw([model], other_than=first.text).text != first.text


def test_a_run_that_would_send_comments_away_scores_nothing(workspace):
    config = RunConfig("perspective", server="http://127.0.0.1:9", folds=1)
    [run] = simulated_runs(toy_study(workspace), [(config, 1)])
    assert not saved_models.can_predict(run)
    with pytest.raises(ConflictError, match="no saved model"):
        saved_models.of(run)


def test_an_upload_is_scored_row_by_row(model):
    rows = "id;Comment;reply_to;probability\n007;you idiot;007;a\n2;=café friend;007;b\n3; ;;c\n"
    job = finish(model, file_scoring.start(model, Upload("../mine.csv", rows.encode("cp1252"))))
    scored = pd.read_csv(file_scoring.result(model.run.study, job), dtype={"id": str})
    expected = model.predict_here(["you idiot", "=café friend"], ["", "you idiot"])
    assert list(scored["new_probability"][:2]) == pytest.approx(expected)
    assert scored["new_probability"].isna()[2]
    assert (scored["id"][0], scored["Comment"][1]) == ("007", "'=café friend")
    assert list(scored["probability"]) == ["a", "b", "c"]
    assert "no text, and so no prediction: 1." in job.result
    assert "scored alone: 1." in job.result


@pytest.mark.parametrize(
    ("name", "content", "mapping", "message"),
    [
        ("a.csv", b"x,y\n1,2\n", (), 'a.csv has no column named "text"'),
        ("a.csv", b"text\nhello\n", (("parent", "above"),), 'no column "above"'),
        ("a.csv", b"text\n", (), "no comments"),
        ("a.png", b"\x89PNG", (), "a.png is not a kind of file"),
    ],
)
def test_a_wrong_upload_fails_with_its_cause(model, name, content, mapping, message):
    job = finish(model, file_scoring.start(model, Upload(name, content), mapping))
    assert job.status == "failed"
    assert message in job.error


def test_an_upload_goes_after_a_day_or_with_its_study(model, workspace):
    study, upload = model.run.study, Upload(f"{'long' * 70}.csv", b"text\nzebrafish\n")
    old, new = (finish(model, file_scoring.start(model, upload)) for _ in range(2))
    os.utime(uploaded(workspace, old.arguments).parent, (0, 0))
    job_files.sweep(workspace)
    with pytest.raises(NotFoundError, match="kept for a day"):
        file_scoring.result(study, old)
    assert b"zebrafish" in file_scoring.result(study, new).read_bytes()
    studies.delete(study)
    job_files.sweep(workspace)
    left = (path.read_bytes() for path in workspace.home.rglob("*") if path.is_file())
    assert not any(b"zebrafish" in content for content in left)


def test_an_audit_counts_each_kind_of_case_and_joins_the_card(model):
    assert "has not been audited" in model_card.markdown(model)
    before, matter, _ = model_card.markdown(model).split("---\n", 2)
    assert not before
    assert yaml.safe_load(matter)["language"] == ["en"]
    for _ in range(2):
        assert finish(model, audit.start(model, Upload("c.csv", CASES.encode()))).status == "done"
    [found] = audit.stored(model)
    shares = {name: (share.value, share.n) for name, share in found.headlines().items()}
    assert shares == {
        "accuracy": (0.5, 6),
        "hateful_flagged": (0.5, 2),
        "harmless_mentions_flagged": (1 / 3, 3),
        "rude_flagged": (1, 1),
        "other_non_hateful_flagged": (None, 0),
    }
    harmless, groups, kinds = (table.frame for table in audits.tables(found))
    assert harmless[["Group", "Flagged"]].to_numpy().tolist() == [["dwarves", 0.5], ["elves", 0]]
    assert list(groups["Accuracy"]) == [1 / 3, 1]
    assert list(kinds["Cases"])[-1] == "Not hateful, still rude"
    assert len(audits.mistakes(found).frame) == 3
    assert "Harmless mentions flagged" in model_card.markdown(model)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\nhello\n", "not laid out like HateCheck"),
        (CASES.replace("hateful,elves", "maybe,elves", 1), 'row 2, column "label_gold"'),
    ],
)
def test_a_wrong_suite_stores_nothing(model, tmp_path, content, message):
    (tmp_path / "c.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        audit.perform(model, tmp_path / "c.csv", quiet)
    assert audit.stored(model) == []


def test_other_cases_never_replace_the_audit_on_hatecheck(model, tmp_path):
    real = pd.read_csv(shared_file("hatecheck/test_suite_cases.csv"))
    real[::-1].to_csv(tmp_path / "copy.tsv", sep="\t", index=False)
    assert audit.perform(model, tmp_path / "copy.tsv", quiet).is_hatecheck
    for name in ("mine.csv", "copy.tsv"):
        (tmp_path / name).write_text(CASES)
        audit.perform(model, tmp_path / name, quiet)
    kept = [(each.title, len(each.cases)) for each in audit.stored(model)]
    assert kept == [("HateCheck", 3728), ('the file "copy.tsv (2)"', 6)]
    card = model_card.markdown(model)
    assert card.index("On HateCheck (3,728 cases)") < card.index("are not HateCheck's cases")


def test_the_pinned_suite_is_read_whole_and_each_test_has_a_title():
    path = shared_file("hatecheck/test_suite_cases.csv")
    cases = hatecheck.read(path)
    assert (len(cases), cases["hateful"].sum(), cases["functionality"].nunique()) == (
        3728,
        2563,
        29,
    )
    assert all(functionalities.title(name) != name for name in cases["functionality"].unique())


def test_an_export_loads_without_its_workspace(model, tmp_path):
    expected = model.predict_here(["you idiot"], ["hello"])[0]
    model_card.export(model, tmp_path / "out")
    zipfile.ZipFile(io.BytesIO(model_card.zipped(model, "zipped"))).extractall(tmp_path)
    with pytest.raises(ConflictError, match="already exists"):
        model_card.export(model, tmp_path / "out")
    studies.delete(model.run.study)
    for folder in (tmp_path / "out", tmp_path / "zipped"):
        assert cctk.load_model(folder).score("you idiot", parent="hello") == expected
        assert r"\<b\>\*x\*" in (folder / "README.md").read_text()
    loaded = cctk.load_model(tmp_path / "out")
    assert loaded.score_many([]) == []
    for arguments in (["one text"], [[None]], [["a", "b"], ["c"]]):
        with pytest.raises(InputError):
            loaded.score_many(*arguments)


def test_a_key_follows_the_published_run_until_either_goes(model, workspace):
    key = publishing.add_key(workspace, "bot")
    assert publishing.grant(workspace, key).folder is None
    publishing.publish(model, ["en-GB", "es"])
    publishing.publish(model, ["EN", "fr"])
    grant = publishing.grant(workspace, key)
    assert (grant.folder, grant.languages) == (model.folder, ["en", "fr"])
    studies.delete(model.run.study)
    assert publishing.published(workspace) is None
    assert publishing.grant(workspace, key).folder is None
    with pytest.raises(ConflictError, match="already a key"):
        publishing.add_key(workspace, " bot ")
    publishing.revoke_key(workspace, "bot")
    assert publishing.grant(workspace, key) is None


def test_a_drawn_comment_is_unseen_by_any_model_of_the_same_split(workspace):
    configs = [RunConfig(name, folds=2) for name in ("tfidf", "ca-tfidf")]
    plain, aware = trained(toy_study(workspace, name="twins"), *configs)
    drawn = demo.draw([saved_models.of(plain)])
    assert demo.known([saved_models.of(plain), saved_models.of(aware)], drawn).switch
    plan = run_queue.plan_of(aware)
    part = plan.examples.assign(part=plan.parts[2]).set_index("text").loc[drawn.text, "part"]
    assert bool(demo.known([saved_models.of(aware, 2)], drawn).switch) == (part == "test")
