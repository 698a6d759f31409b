import numpy as np
import pandas as pd
import pytest

from benchmarks.flag_rates import PLANTED, rates
from cctk.stats import dawid_skene, flags
from tests.stats.arms import CCTK, arm_of, arms_of
from tests.stats.simulated import crowd

NO_RATINGS = arms_of([[]])


def flagged(arms=NO_RATINGS, **more):
    found = flags.find(arms, CCTK, **more)
    return {(person, flag): seen for person, flag, seen in found.itertuples(index=False)}


@pytest.mark.filterwarnings("ignore")
def test_dawid_skene_is_crowd_kits_without_smoothing():
    from crowdkit.aggregation import DawidSkene

    arm = crowd(np.random.default_rng(0), 300, 10, planted={10: 0.5, 11: 0.0})["context"]
    table = pd.DataFrame({"task": arm.rows, "worker": arm.annotators, "label": arm.columns // 2})
    theirs = DawidSkene(n_iter=40, tol=-np.inf).fit(table)
    ours = dawid_skene.fit(arm, CCTK, smoothing=0)
    assert ours.chances == pytest.approx(theirs.probas_[1].sort_index(), abs=0.005)
    saying_toxic = theirs.errors_.xs(1, level="label").reindex(ours.people, fill_value=0)
    assert pytest.approx(saying_toxic[[0, 1]].to_numpy(), abs=0.005) == ours.rates.T

    smoothed = dawid_skene.fit(arm, CCTK)
    assert (smoothed.labels == theirs.labels_.sort_index()).mean() > 0.98
    competence = dawid_skene.competences(smoothed)
    assert competence[10].low < 0 < competence[10].high
    assert (competence[11].value, competence[11].reason) == (0, "never toxic")
    assert min(competence[person].low for person in range(12, 20)) > 0.2


@pytest.mark.parametrize(
    ("arm", "reason"),
    [
        (arm_of([[0, 2, 2]] * 12, known=False), "names its annotator"),
        (arm_of([[0, 0, 0]] * 12), "needs toxic and other ratings"),
        (arm_of([[0, 2]] * 12), "either may be right"),
        (arm_of([[0, 2, 2], [0, 0, 0]]), "under 10 shared"),
    ],
)
def test_competence_says_why_it_is_undefined(arm, reason):
    for estimate in dawid_skene.competences(dawid_skene.fit(arm, CCTK)).values():
        assert estimate.value is None
        assert reason in estimate.reason


def test_someone_who_met_nothing_toxic_is_not_called_incompetent():
    arm = arm_of([[0, 0, 0, 0]] * 20 + [[None, 2, 2, 2]] * 20)
    competence = dawid_skene.competences(dawid_skene.fit(arm, CCTK))
    assert (competence[0].value, competence[0].reason) == (None, "their comments are all alike")
    assert competence[1].value > 0.95


def test_one_answer_is_flagged_from_seven_misses():
    assert flagged(arms_of([[1, 0, 2]] * 14 + [[0, 2, None], [None, 0, 0]])) == {
        (0, "never_toxic"): "None of their 15 ratings is toxic. Going by others on the same "
        "comments, about 8 would be."
    }
    mixed = [[None, 0, 0], [None, 2, 2]]
    assert list(flagged(arms_of([[0, 0, 2]] * 14 + mixed))) == [(0, "never_toxic")]
    assert not flagged(arms_of([[0, 0, 2]] * 13 + mixed))
    assert list(flagged(arms_of([[3, 0, 2]] * 14 + mixed))) == [(0, "always_toxic")]
    assert not flagged(arms_of([[0, 0, 2]] * 50, known=False))


def test_someone_in_both_arms_is_judged_on_both():
    half = [[0, 2, 2]] * 4 + [[0, 0, 0]]
    assert list(flagged(arms_of(half, half, first_in_context=0))) == [(0, "never_toxic")]
    moved_by_context = arms_of(half * 2, [[2, 2, 2]] * 10, first_in_context=0)
    assert not flagged(moved_by_context)


@pytest.mark.parametrize("same_people", [False, True])
def test_planted_annotators_are_flagged_and_honest_ones_are_not(same_people):
    found = rates(20, same_people=same_people)
    assert min(found[kind] for kind in PLANTED) >= 0.9
    assert found["honest"] <= 0.05


def test_too_fast_is_against_the_arm_and_sees_a_late_rush():
    times = {0: [20] * 40, 1: [20] * 40, 2: [24] * 40, 3: [4] * 40, 4: [20] * 40 + [2] * 11}
    times |= {5: [0.1] * 19, 10: [4] * 40, 11: [3] * 40, 12: [0.9] * 20}
    rows = [(who, who // 10, each) for who, own in times.items() for each in own]
    timings = pd.DataFrame(rows, columns=["annotator", "arm", "seconds"])
    found = flagged(timings=timings)
    assert sorted(found) == [(3, "too_fast"), (4, "too_fast"), (12, "too_fast")]
    assert found[4, "too_fast"] == (
        "Their latest 20 ratings took a median of 2.0 s each. The typical annotator takes 20.0 s."
    )
    paces = flags.paces(timings).set_index("annotator")
    assert paces.loc[4].to_numpy().tolist() == [[26, 20], [51, 20]]
    assert paces.loc[5].tolist() == [19, 0.1]


def test_failed_gold_needs_three_wrong_and_a_low_share():
    marks = {0: (0, 2), 1: (2, 3), 2: (7, 3), 3: (6, 4)}
    rows = [(who, n < right) for who, (right, wrong) in marks.items() for n in range(right + wrong)]
    assert flagged(gold=pd.DataFrame(rows, columns=["annotator", "right"])) == {
        (1, "failed_gold"): "They got 2 of 5 gold checks right.",
        (3, "failed_gold"): "They got 6 of 10 gold checks right.",
    }
