import os
import sys

import numpy as np
import pytest

from cctk.errors import UnavailableError
from cctk.stats import mixed, mixed_process, robustness
from cctk.stats.estimate import Estimate
from cctk.stats.real_share import ceiling, real_share
from cctk.stats.shift import mean_shift
from tests.stats.arms import CCTK, arm_of, arms_of, graded
from tests.stats.simulated import crowd


def outcomes(checks):
    return {check.name: check.outcome for check in checks}


def test_the_real_share_by_hand():
    # Shifts 1, 0 and 0.5 have the variance 1/4, and the one split pair adds 1/2 / 2 over three.
    share = real_share(arms_of([[0, 0]] * 3 + [[0]], [[2, 2], [0, 0], [0, 2], [2, 2]]), CCTK)
    assert (share.value, share.n) == (pytest.approx(2 / 3), 3)
    assert ceiling(Estimate(0.25, -0.1, 0.36, 9)) == Estimate(0.5, 0, 0.6, 9)
    assert "same shift" in real_share(arms_of([[0, 2]] * 3, [[2, 2]] * 3), CCTK).reason
    assert real_share(arms_of([[0, 2]]), CCTK).value is None


def test_nothing_is_real_where_context_does_nothing():
    share = real_share(crowd(np.random.default_rng(0), 3000, 100, severity=0), CCTK)
    assert share.low < 0 < share.high < 0.15


def test_a_draw_keeps_the_limit_and_favours_no_rating():
    arm = arm_of([[0, 0, 2, 3]] * 2000 + [[2], [0, 0], []])
    kept = robustness.at_most(arm, 2, "context")
    assert np.bincount(arm.rows[kept]).tolist() == [2] * 2000 + [1, 2]
    assert np.bincount(arm.annotators[kept]) == pytest.approx([1000] * 4, abs=70)
    assert (kept == robustness.at_most(arm, 2, "context")).all()
    assert (kept != robustness.at_most(arm, 2, "no_context")).any()


@pytest.mark.parametrize("same_people", [False, True])
def test_a_real_shift_survives_and_its_interval_allows_for_the_design(same_people):
    arms = crowd(np.random.default_rng(1), 600, 30, effect=1.2, same_people=same_people)
    checks = robustness.shift_checks(arms, CCTK, 4, [0])
    assert list(outcomes(checks).values()) == ["holds", "holds", "same", "same"]
    others = {arm: rated.by(np.arange(1, 60), CCTK) for arm, rated in arms.items()}
    assert checks[0].estimate == mean_shift(others, CCTK).mean


def test_a_shift_made_by_unsure_ratings_fails_on_toxic_or_not():
    arms = arms_of([[0, 0], [2, 2], [0, 2]] * 30, [[1, 1], [2, 2], [0, 2]] * 30, known=False)
    check = robustness.shift_checks(arms, CCTK, 2, [])[-1]
    assert (check.name, check.estimate.value, check.fails) == ("toxic_or_not", 0, True)


def test_on_graded_codes_toxic_or_not_is_judged_by_its_side_alone():
    scheme = graded([0, 1, 2, 3])
    arms = arms_of([[0, 0]] * 200, [[1, 1], [0, 0]] * 100, scheme=scheme, known=False)
    assert outcomes(robustness.shift_checks(arms, scheme, 3, [])) == {
        "without_flagged": "not_run",
        "max_ratings": "same",
        "complete": "not_run",
        "toxic_or_not": "holds",
    }


@pytest.mark.parametrize(
    ("whole", "found", "outcome"),
    [
        ((0.1, 0.02), (0.11, 0.02), "holds"),
        ((0.1, 0.02), (0.07, 0.02), "moved"),
        ((0.1, 0.02), (0.07, 0.05), "holds"),
        ((0.1, 0.02), (0.07, 0.2), "imprecise"),
        ((0.1, 0.02), (-0.3, 0.2), "moved"),
        ((0.03, 0.025), (0.02, 0.025), "unclear"),
        ((0.02, 0.025), (0.03, 0.025), "clear"),
        ((0.0, 0.02), (0.01, 0.02), "holds"),
    ],
)
def test_a_smaller_sample_is_not_mistaken_for_a_moved_finding(whole, found, outcome):
    whole, found = (Estimate(at, at - reach, at + reach, 99) for at, reach in (whole, found))
    assert robustness._judged("complete", found, whole).outcome == outcome


def test_the_mixed_model_recovers_what_was_simulated(monkeypatch):
    arms = crowd(np.random.default_rng(0), 500, 25, spread=2, effect=1.0, effect_spread=1.0)
    model = mixed.fit(mixed.table(arms, CCTK))
    assert 0 < model.log_odds_ratio.low < 1 < model.log_odds_ratio.high
    assert (model.log_odds_ratio.n, model.ignores_annotators) == (5000, False)
    for name, truth in (("comment", 4), ("annotator", 0.25)):
        assert model.variances[name].low < truth < model.variances[name].high
    monkeypatch.setattr(mixed, "MOST_EXACT", 0)
    iterative = mixed.fit(mixed.table(arms, CCTK)).log_odds_ratio
    assert iterative.to_json() == pytest.approx(model.log_odds_ratio.to_json(), abs=0.05)


def test_the_mixed_models_process_gives_the_same_and_loads_no_other_openmp(tmp_path, monkeypatch):
    for library in ("torch", "sklearn"):
        (tmp_path / f"{library}.py").write_text("import os; os._exit(1)")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    ratings = mixed.table(crowd(np.random.default_rng(0), 60, 5), CCTK)
    assert mixed_process.fit(ratings) == mixed.fit(ratings)

    for fault, advice in (("OSError", "brew install libomp"), ("MemoryError", "lack of memory")):
        (tmp_path / "gpboost.py").write_text(f"raise {fault}")
        with pytest.raises(UnavailableError, match=advice):
            mixed_process.fit(ratings)


def test_unknown_annotators_are_not_counted_as_people():
    ratings = mixed.table(crowd(np.random.default_rng(0), 60, 5), CCTK)
    ratings[ratings[:, 1] == 1, 3] = -1
    model = mixed.fit(ratings)
    assert (model.variances["annotator"].n, model.ignores_annotators) == (5, True)


@pytest.mark.parametrize(
    ("arms", "reason"),
    [
        (arms_of([[0, 2]]), "no comment has ratings in both"),
        (arms_of([[0, 0]] * 3, [[0, 2]] * 3), "both toxic and other"),
        (arms_of([[0, 2]], [[0, 2]]), "only one comment"),
        (arms_of([[0], [2]], [[2], [0]]), "ratings in one arm differ"),
    ],
)
def test_the_mixed_model_says_why_it_has_no_answer(arms, reason):
    assert reason in mixed.fit(mixed.table(arms, CCTK)).log_odds_ratio.reason
