"""Runs that also learn from other studies and from teachers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cctk.errors import InputError, NotFoundError
from cctk.exports import model_card
from cctk.exports.paper.material import short_runs
from cctk.findings.document import in_order
from cctk.findings.results import caveats, headline, section
from cctk.models import embed
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.services.runs import combining, comparable, comparison, fitting, lessons, run_queue, runs
from cctk.services.scoring import entries, saved_models
from cctk.services.study import access, studies
from cctk.services.transfer import archives, imports
from cctk.services.workspace import accounts
from cctk.training import timing
from cctk.training.folds import FoldTask, fitted, make_task
from tests.factories import make_study
from tests.toy_comments import TINY_BERT, comments, sentences, toy_study, trained, work

EMBED = RunConfig("embed", folds=2, encoder=TINY_BERT)
TAUGHT = replace(EMBED, also_learn=("secret",), teacher=("secret/score:api",))


def add_other(workspace, tmp_path, texts=None, name="secret", arm="context"):
    """Every other comment is toxic, and has a higher score."""
    texts = texts or sentences(np.arange(40) % 2, seed=7)
    label = np.arange(len(texts)) % 2
    path = tmp_path / "other.csv"
    pd.DataFrame({"text": texts, "label": label, "api": 0.1 + 0.7 * label}).to_csv(
        path, index=False
    )
    options = imports.ImportOptions(map=(("score:api", "api"),), arm=arm)
    imports.import_files(workspace, name, [path], options)
    return studies.get(workspace, name)


@pytest.fixture
def study(workspace, tmp_path):
    add_other(workspace, tmp_path)
    return toy_study(workspace, 40)


def planned(study, config):
    return run_queue.plans_for(study, [config], run_queue.examples(study))[0]


def fit(train, *taught, model="embed"):
    config, validation = replace(EMBED, model=model), comments(45, 2)
    return fitted(FoldTask(1, config, "cpu", train, validation, validation, "", taught), Runtime())


@pytest.mark.parametrize("model", ["embed", "ca-blend"])
def test_a_lesson_ranks_better_and_leaves_the_base_rate_alone(model, monkeypatch):
    monkeypatch.setattr(embed, "LARGE_ENCODERS", (TINY_BERT,))
    monkeypatch.setattr(embed, "SMALL_ENCODER", TINY_BERT)
    train, test = comments(45, 1), comments(90, 3)
    train.loc[:13, ["truth", "label"]] = train[["truth", "label"]][:14].to_numpy()[::-1]
    rude = np.arange(200) % 10 > 0
    lesson = pd.DataFrame({"text": sentences(rude, 5), "truth": rude.astype(float)})
    alone, taught = (fit(train, *more, model=model).predict(test) for more in ([], [lesson]))
    assert roc_auc_score(test["label"], taught) > roc_auc_score(test["label"], alone) + 0.02
    assert taught.mean() == pytest.approx(1 / 3, abs=0.05)


def test_a_lesson_that_only_knows_the_training_labels_by_heart_earns_no_confidence():
    train = comments(60, 1)
    train["truth"] = train["label"] = np.random.default_rng(0).permutation(train["label"])
    assert fit(train, train[["text", "truth"]]).predict(comments(60, 3)).std() < 0.1


def test_no_fold_learns_from_a_held_out_text_or_its_parent(study, tmp_path):
    own = run_queue.examples(study)
    copies = [f" {text.upper().replace(' ', '  ')}" for text in (*own["text"], *own["parent"])]
    add_other(study.workspace, tmp_path, copies, "copy")
    [run] = run_queue.queue(study, [replace(EMBED, also_learn=("copy",))], held=True)
    plan, [lesson] = lessons.with_texts(fitting.plan_to_fit(run), study), run.config.lessons
    for fold, dropped in enumerate(lesson.held_out, 1):
        task = make_task(plan, fold, "cpu")
        learned = {" ".join(text.lower().split()) for text in task.lessons[0]["text"]}
        assert learned == {*task.train["text"], *task.train["parent"]}
        assert (lesson.comments, dropped) == (80, 2 * (len(task.validation) + len(task.test)))


def test_a_teacher_of_the_study_itself_gives_only_its_training_comments_scores(study):
    plan = planned(studies.get(study.workspace, "secret"), replace(EMBED, teacher=("score:api",)))
    task = make_task(plan, 2, "cpu")
    assert task.lessons[0].to_numpy().tolist() == task.train[["text", "score:api"]].values.tolist()


def test_a_run_needs_the_other_study_only_until_it_is_fitted(study, tmp_path):
    workspace = study.workspace
    [first] = trained(study, TAUGHT)
    queued = run_queue.queue(study, [TAUGHT], "cpu")
    with (tmp_path / "study.zip").open("wb") as file:
        archives.write(study, file)
    studies.delete(studies.get(workspace, "secret"))
    [failed] = work(queued)
    assert "no longer in this workspace" in failed.error
    assert "secret" not in failed.error
    assert "cannot be checked now" in entries._leak(saved_models.of(first), ["new"])

    add_other(workspace, tmp_path, sentences(np.arange(40) % 2, seed=8))
    assert work([run_queue.retry(failed)])[0].status == "failed"
    [changed] = trained(study, TAUGHT)
    assert comparable.without_repeats([first, changed]) == [first, changed]

    studies.delete(studies.get(workspace, "secret"))
    other = add_other(workspace, tmp_path)
    imports.import_files(workspace, "restored", [tmp_path / "study.zip"], imports.ImportOptions())
    [resumed] = work([run_queue.retry(runs.all_runs(studies.get(workspace, "restored"))[1])])
    pd.testing.assert_frame_equal(runs.predictions(resumed), runs.predictions(first))
    text = run_queue.examples(other)["text"][0]
    assert "trained or tuned on 1 of" in entries._leak(saved_models.of(first), [text])
    assert "text" not in run_queue.plan_of(resumed).extra


def test_what_else_was_learned_is_said_and_visitors_learn_no_name(study, cli, open_page):
    printed = cli(
        *("train", "study", "--model", "embed", "--model", "ca-embed", "--encoder", TINY_BERT),
        *("--labels", "context", "--labels", "no_context", "--folds", "1", "--json"),
        *("--also-learn", "secret", "--teacher", "secret/score:api"),
    )
    assert [
        (each["study"], each["model_labelled"]) for each in printed.json()["runs"][0]["lessons"]
    ] == [
        ("secret", False),
        ("secret", True),
    ]
    done = runs.all_runs(study)
    assert "given without context, " in done[1].plain_name
    assert "plus another study's labels given with context, plus a teacher" in done[1].plain_name
    assert len(comparison.PARENT.pairs(done)) == 2
    assert not comparison.LABELS.pairs(done)
    said = [str(list(in_order(headline.blocks(done), each))) for each in ("report", "paper")]
    for text in (*said, model_card.markdown(saved_models.of(done[0]))):
        assert 'the study "secret" (40 comments a fold, after dropping 0 as held out)' in text
        assert "model-labelled" in text
        assert "itself trained on this study" in text

    accounts.add(study.workspace, "ada", "a long enough password")
    access.set_open_to_visitors(study, True)
    page = open_page("results", local=False)
    shown = " ".join(str(each.proto) for each in page.main if hasattr(each, "proto"))
    assert "in another study" in shown
    assert "secret" not in shown


def test_every_combination_says_what_its_members_also_learned_from(study):
    taught, *plain = trained(study, TAUGHT, *(RunConfig(m, folds=2) for m in ("tfidf", "bow")))
    made = [combining.combine([taught, other]) for other in plain]
    assert section.to_json(made[0])["lessons"] == section.to_json(taught)["lessons"] != []
    [said] = caveats.lessons([taught, *made], named=False)
    assert all(run.plain_name in said for run in made)
    assert run_queue.plan_of(made[0]).extra.empty
    assert fitting.plan_to_fit(made[0]).splits_fingerprint == taught.splits_fingerprint
    in_paper = [run for run in short_runs(study) if run.members]
    assert {run.name for run in in_paper} == {"combined + extra", "combined + extra (2)"}
    assert "other studies or teachers" in caveats.legend(in_paper)


def test_the_page_offers_the_studies_and_scores_that_there_are(study, open_page):
    page = open_page("training")
    assert not page.multiselect
    page.radio[0].set_value("fast").run()
    assert [each.options for each in page.multiselect] == [["secret"], ["secret/score:api"]]
    page.multiselect[0].select("secret").run()
    next(button for button in page.button if button.label == "Start the run").click().run()
    assert [lesson.study for lesson in runs.all_runs(study)[0].config.lessons] == ["secret"]


def test_the_estimate_samples_the_lessons_and_counts_their_comments(study):
    plan = planned(study, TAUGHT)
    assert [len(each) for each in make_task(timing._sample(plan, 40), 1, "cpu").lessons] == [20, 20]
    paces = {timing.trial_of(plan): timing.Pace(once=1, each=0)}
    assert timing.forecast([plan], paces) == (80, 80)


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"model": "tfidf"}, "tfidf cannot learn from other studies"),
        ({"target": "shift"}, "cannot learn from other studies"),
        ({"also_learn": ("study",)}, "already learns from"),
        ({"also_learn": ("nowhere",)}, "no study named"),
        ({"also_learn": ("unrated",)}, "has no labels"),
        ({"also_learn": ("alike",)}, "too little to learn"),
        ({"teacher": ("score:api",)}, "Choose from secret/score:api"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(study, changes, refusal):
    make_study(study.workspace, name="unrated", texts=["a"])
    make_study(study.workspace, [[0]] * 12, name="alike")
    with pytest.raises((InputError, NotFoundError), match=refusal):
        run_queue.queue(study, [replace(TAUGHT, **changes)])
    assert not runs.all_runs(study)
