"""Comparisons, slices, tables and lists of comments, from stored predictions."""

from dataclasses import replace

import pytest
from sklearn.metrics import recall_score
from sqlalchemy import update

from cctk.errors import ConflictError, InputError
from cctk.exports import report
from cctk.findings.document import Table, in_order
from cctk.findings.results import (
    caveats,
    differences,
    headline,
    published,
    section,
    slices,
    tables,
    thesis_tables,
    thresholds,
)
from cctk.models.config import RunConfig
from cctk.models.goals import BINARY, PROBABILITY
from cctk.services.runs import comparable, comparison, evaluation, hard_comments, runs
from cctk.services.study import tags
from cctk.store.tables import studies
from cctk.store.tables.ratings import ratings
from tests.factories import make_study
from tests.toy_comments import toy_study
from tests.toy_runs import simulated_runs

PLAIN, AWARE = RunConfig("tfidf"), RunConfig("ca-tfidf")
BLIND, SOFT = RunConfig("tfidf", "no_context"), RunConfig("tfidf", target="probability")


@pytest.fixture
def study(workspace):
    return toy_study(workspace, 300)


@pytest.fixture
def grid(study):
    return simulated_runs(study, [(PLAIN, 1), (AWARE, 12), (BLIND, 12), (SOFT, 1)])


def forget_results():
    """As in a new process."""
    evaluation._summary.cache_clear()
    evaluation._evaluate.cache_clear()


def test_each_question_pairs_the_runs_that_differ_in_just_that(grid):
    plain, aware, blind, soft = grid
    expected = [(aware, plain, "better"), (plain, blind, "worse"), (soft, plain, "unclear")]
    for question, (run, baseline, verdict) in zip(comparison.QUESTIONS, expected, strict=True):
        [answer] = question.answers(grid)
        assert (answer.run.pk, answer.baseline.pk, answer.verdict) == (run.pk, baseline.pk, verdict)
        first, second = (evaluation.summary(r)["all"].metrics["roc_auc"] for r in (run, baseline))
        assert answer.difference.value == pytest.approx(first.value - second.value)
    assert "Does context help? Yes." in differences.reply(
        comparison.PARENT, comparison.PARENT.answers(grid)
    )
    lower = comparison.compare(aware, plain, "brier")
    assert (lower.difference.high < 0, lower.verdict) == (True, "better")


def test_runs_on_other_splits_are_marked_and_never_compared(study):
    both = simulated_runs(study, [(PLAIN, 1), (RunConfig("ca-tfidf", seed=1), 2)])
    with pytest.raises(ConflictError, match="not comparable"):
        comparison.compare(*both)
    assert len({name.split(" · set ")[1] for name in comparable.names(both).values()}) == 2
    assert "not comparable" in caveats.notes(both)[0]
    assert caveats.notes(both[:1]) == []


def test_later_ratings_change_no_figure_but_make_new_runs_incomparable(study):
    [old] = simulated_runs(study, [(PLAIN, 1)])
    before = section.to_json(old)
    with study.db.write() as tx:
        tx.execute(update(ratings).where(ratings.c.pk <= 30).values(code=3))
    forget_results()
    [new] = simulated_runs(study, [(AWARE, 1)])
    assert section.to_json(old) == before
    assert comparison.PARENT.pairs([old, new]) == []


def test_a_study_with_one_arm_has_no_switch_subsets(workspace):
    study = make_study(workspace, [[2 * (row % 3 == 0)] for row in range(60)])
    [run] = simulated_runs(study, [(BLIND, 3)])
    found = section.to_json(run)["subsets"]
    assert found["all"]["roc_auc"]["value"] > 0.5
    assert found["not_switched"]["f1"] == found["switched"]["f1"]
    assert found["switched"]["f1"]["reason"] == "no test comment is in this subset"
    assert "no-context labels" in caveats.notes([run])[0]


def test_slices_cover_the_test_comments_and_count_their_classes(study):
    [run] = simulated_runs(study, [(PLAIN, 1)])
    with study.db.write() as tx:
        table = studies.comments
        for row in range(300):
            extra = {"likes": str(row) if row else "", "topic": f"t{row % 20}"}
            tx.execute(update(table).where(table.c.comment_id == f"c{row}").values(extra=extra))
    sliced = {
        n: slices.table([run], each, "recall") for n, each in slices.dimensions(study).items()
    }
    assert sliced.pop("tag").empty
    whole = evaluation.summary(run)["all"]
    for found in sliced.values():
        assert found["toxic"].sum() == pytest.approx(whole.toxic)
        assert found["non_toxic"].sum() == pytest.approx(whole.non_toxic)
    assert list(sliced["column:likes"]["slice"][:2]) == ["1 to 75", "76 to 150"]
    assert len(sliced["column:topic"]) == slices.MAX_VALUES + 1
    assert list(sliced["shift"]["slice"]) == ["No shift", "Over 0.5"]
    up = runs.predictions(run).query("part == 'test' and switch == 'up'").groupby("fold")
    recalls = [recall_score(fold["label"], fold["prediction"] >= 0.5) for _, fold in up]
    assert sliced["direction"]["value"][0] == pytest.approx(sum(recalls) / len(recalls))
    with pytest.raises(InputError, match="Choose direction, shift"):
        slices.named(study, "colour")


def test_a_column_of_long_close_numbers_is_sliced_at_its_quartiles(study):
    with study.db.write() as tx:
        table = studies.comments
        for row in range(300):
            extra = {"created_utc": str(1_600_000_000 + row)}
            tx.execute(update(table).where(table.c.comment_id == f"c{row}").values(extra=extra))
    titles = [subset.title for subset in slices.named(study, "column:created_utc").subsets()]
    assert (len(titles), titles[0]) == (4, "1600000000 to 1600000074")


def test_a_comment_is_in_the_slice_of_each_of_its_tags(study):
    [run] = simulated_runs(study, [(PLAIN, 1)])
    tested = evaluation.evaluate(run).test["comment_id"]
    tags.replace(study, tested.iloc[0], ["banter", "sarcasm"])
    found = slices.table([run], slices.named(study, "tag"), "brier")
    assert list(found["slice"]) == ["banter", "sarcasm"]
    assert set(found["folds"]) == {(tested == tested.iloc[0]).sum()}


def test_the_tables_hold_numbers_and_mark_the_thesiss(grid):
    layout = thesis_tables.Layout(intervals=True, thesis=True)
    binary = thesis_tables.by_subset(grid, BINARY, layout).frame.set_index(thesis_tables.RUN)
    mean = evaluation.summary(grid[1])["switched"].metrics["recall"]
    row = binary.loc[grid[1].name, "Switched"]
    assert (row["Recall"], row["Recall low"]) == (mean.value, mean.low)
    assert (binary.dtypes == "float64").all()
    assert list(binary.loc["bert @N · thesis, other data"].dropna()) == [0.91, 0.36, 0.97]
    only_auc = thesis_tables.Layout(["roc_auc"])
    assert list(thesis_tables.by_subset(grid, PROBABILITY, only_auc).flat["Run"]) == [grid[3].name]
    [[_, hard, soft, difference]] = thesis_tables.by_goal(grid, only_auc).frame.to_numpy()
    assert difference == pytest.approx(soft - hard)


def test_results_lead_with_roc_auc_and_the_tuned_threshold_in_plain_words(grid):
    [lead] = headline.answer(grid[0].study)
    best = comparable.contenders(grid)[0]
    measured = evaluation.summary(best)["all"].metrics
    assert f"tuned threshold, F1 is {measured['f1_tuned'].text()}" in lead.text
    assert "@" not in lead.text
    blocks = in_order(section.body(grid), "page")
    first = next(block for block in blocks if isinstance(block, Table))
    assert list(first.frame)[1:5] == [
        "ROC AUC",
        "Precision (tuned)",
        "Recall (tuned)",
        "F1 (tuned)",
    ]
    assert "@C was trained on labels given with context" in first.note


def test_json_keys_do_not_follow_the_wording(cli, grid, monkeypatch):
    command = ("inspect", grid[0].pk, "--by", "shift", "--json")
    before = cli(*command).json()
    for key in tables.HEADINGS:
        monkeypatch.setitem(tables.HEADINGS, key, f"Reworded {key}")
    assert "Reworded low" in cli(*command[:-1]).out
    assert cli(*command).json() == before
    assert [row["key"] for row in before["metrics"]] == ["precision", "recall", "f1", "mcc"]
    assert {"run", "slice", "metric", "folds", "non_toxic", "note"} < before["slices"][0].keys()


def test_the_confusion_matrix_follows_the_threshold(grid):
    test = evaluation.evaluate(grid[0]).test
    toxic = test["label"].sum()
    everything, nothing = (thresholds.confusion(grid[0], "all", cut) for cut in (0, 1))
    assert (everything.tp, everything.fp, everything.tn) == (toxic, len(test) - toxic, 0)
    assert (nothing.tp, nothing.fn) == (0, toxic)
    flagged = test["prediction"] >= test["fold"].map(evaluation.evaluate(grid[0]).tuned)
    assert thresholds.confusion(grid[0], "all", None).tp == test["label"][flagged].sum()


def test_the_listed_comments_are_the_missed_and_the_disputed(study):
    plain, aware, third = simulated_runs(study, [(PLAIN, 0.5), (AWARE, 0.5), (BLIND, 0.5)])
    hardest = hard_comments.hardest([plain, aware, third])
    assert hardest["Runs wrong"].is_monotonic_decreasing
    assert set(hardest["Runs wrong"]) == {2, 3}
    worst = hardest.iloc[0]
    assert worst["Comment"].endswith(worst["Id"][1:])
    assert (worst["Mean prediction"] > 0.5) == (worst["Label"] == "non-toxic")
    differing = hard_comments.twins_differ(aware, plain)
    assert differing["Difference"].abs().is_monotonic_decreasing
    own = evaluation.evaluate(aware).test.groupby("comment_id")["prediction"].mean()
    assert differing["Prediction"][0] == pytest.approx(own[differing["Id"][0]])


def test_results_join_the_report(study):
    assert "ROC curves" not in report.html(study)
    simulated_runs(study, [(PLAIN, 1), (AWARE, 12)])
    page = report.html(study)
    for expected in ("ROC curves", "Does context help? Yes.", "Calibration"):
        assert page.index(expected) < page.index("<h2>Methods")
    assert "Where reading the parent matters most" in page
    assert published.MARK not in page
    simulated_runs(study, [(RunConfig("bilstm"), 1)])
    page = report.html(study)
    assert "Comments that most runs get wrong" in page
    assert f"bilstm @C · {published.MARK}" in page


def test_an_unfinished_run_is_not_called_the_best(study):
    finished, lucky = simulated_runs(study, [(PLAIN, 1), (AWARE, 12)])
    lucky = replace(lucky, folds=lucky.folds[:1], finished_at=None)
    assert headline.finding([finished, lucky]).startswith(finished.plain_name)
    assert headline.finding([lucky]).startswith(lucky.plain_name)
