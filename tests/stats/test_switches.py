import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from cctk.stats import labels, noise
from cctk.stats.switch_reports import switch_report
from tests.stats.arms import CCTK, arm_of, arms_of, graded, leaves, ragged


def report(no_context, context, scheme=CCTK, **options):
    return switch_report(arms_of(no_context, context, scheme=scheme, **options), scheme)


def test_a_tie_is_non_toxic_and_the_distribution_is_shares():
    arm = arm_of([[2, 0, 0, 0, 2], [2, 0], [1, 1], [1, 3]])
    assert arm.labels.tolist() == [0, 0, 0, 1]
    assert labels.distributions(arm.counts, CCTK)[0] == pytest.approx([0.6, 0, 0.4])


def test_counts_and_mcnemar():
    found = report([[0]] * 9 + [[2]] * 3 + [[0]], [[2]] * 8 + [[0], [0], [2], [2], []])
    assert found.table.tolist() == [[1, 8], [1, 2]]
    assert (found.compared, found.switched, found.up, found.down) == (12, 9, 8, 1)
    assert found.mcnemar_p == pytest.approx(stats.binomtest(8, 9).pvalue)


@pytest.mark.parametrize("scheme", [CCTK, graded([0, 1, 2, 3]), graded([0, 1, 2, 3], "mean")])
def test_the_noise_floor_equals_dealing_by_hand(scheme, monkeypatch):
    monkeypatch.setattr(noise, "_DEALS_AT_ONCE", 40)
    random = np.random.default_rng(0)
    first, second = (
        [random.integers(0, 4, random.integers(1, 5)) for _ in range(25)] for _ in "ab"
    )
    up, down, p_values = [], [], []
    for a, b in zip(first, second, strict=True):
        pool = np.concatenate([a, b])
        hands = [
            list(hand) for hand in combinations(range(len(pool)), len(a))
        ]  # The real one first.
        left = arm_of([pool[hand] for hand in hands], scheme)
        right = arm_of([np.delete(pool, hand) for hand in hands], scheme)
        shifts = np.abs(labels.scores(right.counts, scheme) - labels.scores(left.counts, scheme))
        up.append(np.mean(right.labels > left.labels))
        down.append(np.mean(right.labels < left.labels))
        p_values.append(np.mean(shifts >= shifts[0] - 1e-9))
    found, either = report(first, second, scheme), np.add(up, down)
    assert (found.noise["up"].value, found.noise["down"].value) == pytest.approx(
        (sum(up), sum(down))
    )
    assert found.noise["switched"].high == pytest.approx(
        either.sum() + 1.96 * (either @ (1 - either)) ** 0.5
    )
    assert found.p_values == pytest.approx(p_values)


def test_too_many_deals_give_a_reason_and_the_rest_of_the_report():
    codes = list(range(10))
    found = report([codes * 10] * 2, [codes * 10, codes[1:] * 10], graded(codes))
    assert "too many" in found.noise["switched"].reason
    assert found.shift.mean.value > 0


def test_with_unknown_annotators_the_shift_has_the_paired_t_interval():
    random = np.random.default_rng(0)
    first, second = random.choice([0, 2], (2, 40, 3))
    shift = report(first, second, known=False).shift
    expected = stats.ttest_rel(second.mean(axis=1) / 2, first.mean(axis=1) / 2)
    assert (shift.mean.low, shift.mean.high) == pytest.approx(expected.confidence_interval())
    assert shift.ignores_annotators == ("no_context", "context")


def test_the_jackknife_equals_dropping_each_annotator_by_hand():
    random = np.random.default_rng(2)
    lists = [np.array(ragged(random, 200, people)) for people in (4, 3)]
    lists[1][:, 0] = np.where(np.equal(lists[1][:, 0], None), None, 3)

    def shift(first, second):
        return report(first, second, known=False).shift.mean.value

    without = [
        [shift(np.delete(lists[0], person, axis=1), lists[1]) for person in range(4)],
        [shift(lists[0], np.delete(lists[1], person, axis=1)) for person in range(3)],
    ]
    v = [(len(of) - 1) / len(of) * np.sum((of - np.mean(of)) ** 2) for of in without]
    reach = stats.t.ppf(0.975, sum(v) ** 2 / (v[0] ** 2 / 3 + v[1] ** 2 / 2)) * sum(v) ** 0.5
    found = report(*lists).shift
    assert (found.mean.low, found.mean.high) == pytest.approx(
        shift(*lists) + np.array([-reach, reach])
    )
    assert found.ignores_annotators == ()


def test_one_harsh_annotator_is_not_an_effect_of_context():
    mild = np.random.default_rng(0).choice([0, 2], (300, 5), p=[0.9, 0.1])
    harsh = mild.copy()
    harsh[::2, 0] = 2
    assert report(mild, harsh, known=False).shift.mean.low > 0
    assert report(mild, harsh).shift.mean.low < 0


@pytest.mark.parametrize(
    ("no_context", "context", "reason"),
    [
        ([], [], "both arms"),
        ([[0, 2], [0, 0]], [[], []], "both arms"),
        ([[0, 0]], [[2, 2]], "only one comment"),
        ([[0], [0], [2]], [[2], [0], [2]], "one annotator"),
        ([[0, 0]] * 3, [[0, 0]] * 3, "no variation"),
    ],
)
def test_a_shift_without_an_interval_says_why(no_context, context, reason):
    document = report(no_context, context).to_json()
    json.dumps(document, allow_nan=False)
    assert reason in document["mean_shift"]["reason"]
    assert document["mean_shift"].get("low") is None


def test_labels_without_ratings_are_compared_but_have_no_noise_floor():
    arms = {
        "no_context": arm_of([[], []], labels=[0, 1]),
        "context": arm_of([[], []], labels=[1, 1]),
    }
    found = switch_report(arms, CCTK)
    assert (found.compared, found.up, found.given) == (2, 1, 2)
    assert found.noise["switched"].value is None


@pytest.mark.parametrize("seed", range(5))
def test_reordering_changes_nothing_and_swapping_arms_mirrors(seed):
    random = np.random.default_rng(seed)
    lists, order = [np.array(ragged(random)) for _ in range(2)], random.permutation(30)
    found, mirrored = report(*lists), report(*lists[::-1])
    shuffled = report(*(arm[order][:, random.permutation(5)] for arm in lists))
    assert leaves(shuffled.to_json()) == pytest.approx(leaves(found.to_json()))
    assert (mirrored.up, mirrored.noise["up"].value) == pytest.approx(
        (found.down, found.noise["down"].value)
    )
    assert mirrored.shift.mean.low == pytest.approx(-found.shift.mean.high)
