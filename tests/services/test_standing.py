"""Which runs lead, which count as evidence, and what is said beside their figures."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sqlalchemy import update

from cctk.errors import ConflictError, InputError
from cctk.exports import model_card
from cctk.findings.document import Note, Table, in_order
from cctk.findings.results import caveats, differences, headline, section, tables
from cctk.models.config import RunConfig
from cctk.services.runs import comparable, comparison, evaluation, run_queue
from cctk.services.scoring import demo, saved_models
from cctk.services.study import studies
from cctk.store.tables.ratings import ratings
from tests.factories import make_study
from tests.toy_comments import toy_study, trained
from tests.toy_levels import corpus
from tests.toy_runs import simulated_runs

PLAIN, AWARE = RunConfig("tfidf"), RunConfig("ca-tfidf")


@pytest.fixture
def study(workspace):
    return toy_study(workspace)


def cancelled(run):
    return replace(run, folds=run.folds[:1], finished_at=None)


def pks(runs):
    return [run.pk for run in runs]


def test_repeated_and_cancelled_runs_are_no_new_evidence(study):
    reseeded = [(replace(config, seed=1), 3) for config in (PLAIN, AWARE)]
    skills = [*reseeded, (PLAIN, 1), (AWARE, 12), (AWARE, 12), (AWARE, 12)]
    *others, plain, first, copy, stopped = simulated_runs(study, skills)
    runs = [*others, plain, first, copy, cancelled(stopped)]
    [answer] = comparison.PARENT.answers(runs)
    assert (answer.run, answer.baseline) == (copy, plain)
    assert comparison.opening_pair(runs) == (copy, plain)
    assert "of 2 comparable runs" in headline.finding(runs)
    assert "repeated later" in comparable.names(runs)[first.pk]
    assert comparison.PARENT.pairs([plain, cancelled(stopped)]) == []
    assert comparison.opening_pair([first, copy]) is None
    with pytest.raises(InputError, match="with itself"):
        comparison.compare(plain, plain)


def test_a_pair_with_one_fold_answers_nothing(study):
    runs = simulated_runs(study, [(replace(config, folds=1), 3) for config in (PLAIN, AWARE)])
    said = differences.reply(comparison.PARENT, comparison.PARENT.answers(runs))
    assert "These runs cannot tell" in said
    assert "has no interval" in said


@pytest.mark.parametrize("options", [{"folds": 1}, {"seed": 1}])
def test_one_trial_run_does_not_take_over_from_a_grid(study, options):
    skills = [(PLAIN, 1), (AWARE, 2), (replace(PLAIN, **options), 50)]
    plain, aware, trial = runs = simulated_runs(study, skills)
    assert headline.finding(runs).startswith(aware.plain_name)
    assert comparable.best_first(runs) == [aware, plain, trial]
    assert demo.suggested(runs) == [plain, aware]
    assert comparable.set_name(aware) in caveats.notes(runs)[0]


def test_only_a_full_run_on_newer_data_takes_over(study):
    old = simulated_runs(study, [(PLAIN, 1), (AWARE, 2)])
    with study.db.write() as tx:
        tx.execute(update(ratings).where(ratings.c.pk <= 30).values(code=3))
    quick, full = simulated_runs(study, [(replace(PLAIN, folds=1), 9), (PLAIN, 1)])
    assert not full.comparable_with(old[0])
    assert set(pks(comparable.contenders([*old, quick]))) == set(pks(old))
    assert comparable.contenders([*old, quick, full]) == [full]


def test_the_range_of_chance_holds_most_random_scorers():
    low, high = caveats.chance_range(23, 7)
    random, labels = np.random.default_rng(0), [1] * 23 + [0] * 7
    areas = np.array([roc_auc_score(labels, random.random(30)) for _ in range(300)])
    assert ((low <= areas) & (areas <= high)).mean() == pytest.approx(0.95, abs=0.03)


def test_the_note_on_switches_has_this_studys_counts_and_goes_with_the_figures(cli, study):
    [run] = trained(study, replace(AWARE, folds=1))
    note = caveats.on_switched([run])
    assert evaluation.summary(run)["switched"].counts_text in note
    assert "reads context as people do is above it" in note
    assert Note(note) in in_order(section.section(study).blocks, "report")
    assert note in model_card.markdown(saved_models.of(run))
    assert note in " ".join(cli("results", study.name).out.split())
    assert note in " ".join(cli("inspect", run.pk, "--subset", "switched").out.split())


def test_a_study_with_one_arm_hears_nothing_of_the_other(workspace):
    study = make_study(workspace, context=[[2 * (row % 3 == 0)] for row in range(60)])
    runs = simulated_runs(study, [(PLAIN, 3)])
    assert caveats.on_switched(runs) == ""
    assert caveats.legend(runs) == "@C was trained on labels given with context."
    assert set(tables.details(runs)["Subset"]) == {"All"}


def test_level_runs_are_ranked_by_cem_in_the_report_too(cli, workspace, tmp_path, monkeypatch):
    corpus(110).to_csv(tmp_path / "train.csv", index=False)
    cli("import", tmp_path / "train.csv", "--study", "s", "--scheme", "detoxis")
    study = studies.get(workspace, "s")
    configs = [RunConfig(model, target="level", folds=2) for model in ("random", "bow")]
    chance, bow = trained(study, *configs)
    metrics = evaluation.summary(chance)["all"].metrics
    monkeypatch.setitem(metrics, "roc_auc", replace(metrics["roc_auc"], value=1.0))
    lead, *blocks = in_order(section.section(study).blocks, "report")
    assert lead.text.startswith(f"{bow.plain_name} has the highest CEM")
    table = next(block for block in blocks if isinstance(block, Table))
    assert list(table.frame["Run"]) == [bow.name, chance.name]


def test_comments_with_no_text_are_left_out_of_training(workspace):
    study = make_study(workspace, context=[[0], [2], [0]], texts=["a", "", "c"])
    assert list(run_queue.examples(study)["text"]) == ["a", "c"]
    with pytest.raises(ConflictError, match="only their ids"):
        run_queue.examples(make_study(workspace, context=[[0]], texts=[""], name="ids"))
