"""Classifier metrics against scikit-learn and published values, and their means over folds."""

import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from cctk.stats import curves
from cctk.stats.attribution import MAX_PIECES, attribute
from cctk.stats.fold_means import over_folds
from cctk.stats.metrics import METRICS, FoldTest
from cctk.stats.proportion import wilson
from cctk.stats.roc import Ranking


def sample(seed, size=80):
    """Odd seeds give many tied predictions, some of them exactly 0.5."""
    random = np.random.default_rng(seed)
    labels = np.append(random.random(size) < random.uniform(0.1, 0.6), [0, 1]).astype(int)
    scores = np.clip(random.normal(0.4 + 0.2 * labels, 0.2), 0, 1)
    return labels, scores.round(1) if seed % 2 else scores


@pytest.mark.parametrize(
    ("ranked", "area"), [("101000", 0.8125), ("1101001000", 0.746914), ("0011", -0.5), ("1100", 1)]
)
def test_precision_recall_gain_has_its_known_answers(ranked, area):
    ranking = Ranking.of(list(map(int, ranked)), np.linspace(1, 0, len(ranked)))
    assert ranking.prg_auc == pytest.approx(area, abs=1e-6)


def test_a_constant_prediction_has_the_areas_of_chance():
    ranking = Ranking.of([1, 0, 0, 0, 1], [0.3] * 5)
    assert (ranking.roc_auc, ranking.pr_auc, ranking.prg_auc) == pytest.approx((0.5, 0.4, 0))


@pytest.mark.parametrize("seed", range(12))
def test_metrics_equal_scikit_learns(seed):
    labels, scores = sample(seed)
    test = FoldTest(Ranking.of(labels, scores), tuned=0.3)
    expected = {
        "roc_auc": sk.roc_auc_score(labels, scores),
        "pr_auc": sk.average_precision_score(labels, scores),
        "brier": sk.brier_score_loss(labels, scores),
    }
    for suffix, flags in (("", scores >= 0.5), ("_tuned", scores >= 0.3)):
        expected[f"precision{suffix}"] = sk.precision_score(labels, flags)
        expected[f"recall{suffix}"] = sk.recall_score(labels, flags)
        expected[f"f1{suffix}"] = sk.f1_score(labels, flags)
        expected[f"mcc{suffix}"] = sk.matthews_corrcoef(labels, flags)
    assert {name: METRICS[name].of(test) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(2))
def test_the_best_threshold_has_the_highest_f1(seed):
    labels, scores = sample(seed, 30)
    best = Ranking.of(labels, scores).best_threshold
    highest = max(sk.f1_score(labels, scores >= cut) for cut in set(scores))
    assert sk.f1_score(labels, scores >= best) == pytest.approx(highest)


@pytest.mark.parametrize(
    ("labels", "metric", "reason"),
    [
        ([0, 1], "precision", "no comment is flagged"),
        ([0, 0], "recall", "no comment is toxic"),
        ([0, 1], "mcc", "one class"),
        ([1, 1], "roc_auc", "both toxic and non-toxic"),
        ([0, 0], "prg_auc", "both toxic and non-toxic"),
        *(([], name, "no test comment") for name in METRICS),
    ],
)
def test_a_metric_without_an_answer_says_why(labels, metric, reason):
    mean = METRICS[metric].mean({1: FoldTest(Ranking.of(labels, [0.1] * len(labels)), 0.5)})
    assert mean.to_json() == {"value": None, "reason": mean.reason}
    assert reason in mean.reason


def test_the_interval_is_nadeau_and_bengios_over_the_defined_folds():
    values = [0.70, 0.74, 0.81, 0.77]
    mean = over_folds([*values, math.nan], [100, 100, 104, 104, 7], "never")
    half = stats.t.ppf(0.975, 3) * math.sqrt(np.var(values, ddof=1) * (1 / 4 + 20 / 60))
    assert (mean.value, mean.low, mean.high) == pytest.approx((0.755, 0.755 - half, 0.755 + half))
    assert (mean.n, mean.left_out, mean.basis) == (102, 1, "4 of 5 folds of 102 test comments")


def test_an_interval_stays_in_range_and_needs_two_folds():
    wide = over_folds([0.1, 0.9], [5, 5], "never", (0, 1))
    assert (wide.low, wide.high) == (0, 1)
    single = over_folds([0.8], [5], "never")
    assert (single.value, single.low, single.reason) == (0.8, None, "only one fold has a value")


def test_a_difference_is_paired_on_the_folds_that_both_have():
    first = {fold: FoldTest(Ranking.of(*sample(fold)), 0.5) for fold in (1, 2, 3)}
    difference = METRICS["roc_auc"].difference(first, {2: first[2], 3: first[3]})
    assert (difference.value, difference.low, difference.high) == (0, 0, 0)
    assert difference.folds == (0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_the_area_under_a_mean_curve_is_the_mean_area(seed):
    rankings = {fold: Ranking.of(*sample(2 * fold + seed, 300)) for fold in (1, 2, 3)}
    for trace, area in ((curves.roc, "roc_auc"), (curves.precision_recall, "pr_auc")):
        curve = curves.curve(rankings | {4: Ranking.of([0], [0.2])}, trace)
        mean, (low, high) = curve.heights.mean(axis=0), curve.band
        expected = np.mean([getattr(ranking, area) for ranking in rankings.values()])
        assert curve.folds == (1, 2, 3)
        assert np.trapezoid(mean, curves.GRID) == pytest.approx(expected, abs=0.005)
        assert (low <= mean + 1e-12).all()
        assert (mean <= high + 1e-12).all()


def test_a_curves_threshold_gives_its_point():
    labels, scores = sample(0)
    ranking = Ranking.of(labels, scores)
    for recall, precision, cut in zip(curves.GRID, *curves.precision_recall(ranking), strict=True):
        assert ranking.at(cut).recall >= recall
        assert ranking.at(cut).precision == precision
    heights, cuts = curves.roc(ranking)
    for rate, recall, cut in list(zip(curves.GRID, heights, cuts, strict=True))[10:]:
        assert ranking.at(cut).fp <= rate * ranking.non_toxic + 1e-9
        assert ranking.at(cut).recall == pytest.approx(recall)


def test_calibration_equals_scikit_learns():
    labels, scores = sample(2, 500)
    toxic, predicted = calibration_curve(labels, scores, n_bins=10)
    bins = curves.calibration(labels, scores)
    assert pytest.approx(np.array([toxic, predicted])) == bins[["toxic", "prediction"]].to_numpy().T
    assert bins["n"].sum() == len(labels)


@pytest.mark.parametrize(("count", "n"), [(0, 10), (3, 7), (40, 40)])
def test_wilsons_interval_equals_scipys(count, n):
    share = wilson(count, n)
    expected = stats.binomtest(count, n).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(tuple(expected))


def test_a_words_effect_is_what_the_score_loses_without_it():
    def score(pairs):
        return [0.2 + 0.5 * ("fool" in text) - 0.1 * ("joke" in parent) for text, parent in pairs]

    found = attribute(score, "you  old fool\n", "a joke")
    assert [piece.text for piece in found.comment] == ["you  ", "old ", "fool\n"]
    assert [p.effect for p in found.comment + found.parent] == pytest.approx([0, 0, 0.5, 0, -0.1])
    long = attribute(score, "word " * 999 + "fool", "").comment
    assert len(long) <= MAX_PIECES
    assert "".join(piece.text for piece in long) == "word " * 999 + "fool"


def test_an_interval_of_no_width_is_marked():
    alike = over_folds([1.0, float("nan"), 1.0], [9] * 3, "")
    assert alike.caveat.startswith("undefined in 1 of 3 folds; the folds are equal")
    assert over_folds([1.0, 0.9], [9] * 2, "").caveat == ""
