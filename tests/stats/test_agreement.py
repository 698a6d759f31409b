import json

import krippendorff
import numpy as np
import pytest

from cctk.stats import alpha, bootstrap
from cctk.stats.agreement_reports import agreement_report
from cctk.stats.categories import Categories
from cctk.stats.coefficients import agreement
from tests.stats.arms import CCTK, arm_of, arms_of, graded, leaves, ragged


def coefficients(code_lists, coding="clipped", scheme=CCTK):
    return agreement(arm_of(code_lists, scheme).counts, Categories.of(scheme, coding)).coefficients


def test_krippendorffs_own_example():
    by_annotator = (
        "1 2 3 3 2 1 4 1 2 - - -",
        "1 2 3 3 2 2 4 1 2 5 - 3",
        "- 3 3 3 2 3 4 2 2 5 1 -",
        "1 2 3 3 2 4 4 1 2 5 1 -",
    )
    rows = [[None if code == "-" else int(code) for code in row.split()] for row in by_annotator]
    found = coefficients(list(zip(*rows, strict=True)), scheme=graded([1, 2, 3, 4, 5]))
    published = {
        "alpha_nominal": 0.743421,
        "alpha_ordinal": 0.815388,
        "alpha_interval": 0.849107,
        "gwet_ac1": 0.775444,
        "brennan_prediger": 0.772727,
        "fleiss_kappa": 0.761169,
    }
    assert {key: found[key].value for key in published} == pytest.approx(published, abs=1e-6)
    assert {estimate.n for estimate in found.values()} == {11}


@pytest.mark.parametrize(
    ("code_lists", "coding", "known"),
    [
        (
            [[0, 0], [0, 2], [2, 3], [3, 3], [0, 0]],
            "raw",
            {"alpha_ordinal": 0.762143, "alpha_interval": 0.751381},
        ),
        (
            [[0, 0, 0], [2, 2], [0, 2, 2], [0, 0]],
            "clipped",
            {"alpha_nominal": 0.625, "alpha_ordinal": 0.625, "alpha_interval": 0.625},
        ),
        ([[0, 2], [2, 0]], "clipped", {"alpha_interval": -0.5}),
        ([[0, 0, 0]] * 9 + [[0, 0, 2]], "clipped", {"alpha_interval": 0, "pairwise": 0.933333}),
        ([[0, 0], [0, 0]], "clipped", {"alpha_interval": None, "pairwise": 1}),
        ([[2, 3], [0, 1]], "clipped", {"pairwise": 0.5, "brennan_prediger": 0.25}),
        ([[2, 3], [0, 1]], "raw", {"pairwise": 0, "brennan_prediger": -1 / 3}),
        ([[2, 3], [0, 1]], "binary", {"pairwise": 1, "variance": 0.0625}),
    ],
)
def test_known_answers(code_lists, coding, known):
    found = coefficients(code_lists, coding)
    assert {key: found[key].value for key in known} == pytest.approx(known, abs=1e-6)


def test_what_is_undefined_says_why():
    assert "no variation" in coefficients([[0, 0], [0, 0]])["alpha_nominal"].reason
    assert "no variation" in coefficients([[2, 3], [3, 3], [0]])["alpha_interval"].reason
    for estimate in coefficients([[0], [2], []]).values():
        assert estimate.value is None
        assert "no overlap" in estimate.reason


def test_an_interval_that_rests_on_one_comment_is_withheld():
    found = coefficients([[0, 0, 0]] * 9 + [[0, 0, 2]])
    assert found["alpha_nominal"].low is None
    assert "too few comments" in found["alpha_nominal"].reason
    assert coefficients([[0, 2]])["pairwise"].reason == "only one comment"


def test_agreement_on_each_code():
    found = agreement(arm_of([[0, 0, 2], [2, 3], [0, 0]]).counts, Categories.of(CCTK)).specific
    assert found["non-toxic"].value == pytest.approx(4 / 6)
    assert found["toxic or very toxic"].value == pytest.approx(2 / 4)
    assert found["unsure"].reason == "nobody gave it"


def test_cross_replication_known_answer():
    arms = arms_of(
        [[0, 0, 0], [0, 0, 1], [2, 2, 3], [0, 0, 0], [2, 2, 2], [3, 3, 2]],
        [[0, 0, 0], [0, 0, 0], [2, 2, 2], [2, 2, 1], [0, 0, 2], [3, 3, 3]],
    )
    between = agreement_report(arms, CCTK, "raw").between
    assert between["xrr_nominal"].value == pytest.approx(0.327103, abs=1e-6)
    assert between["xrr_interval"].value == pytest.approx(0.601770, abs=1e-6)


def test_cross_replication_needs_only_one_rating_in_each_arm():
    report = agreement_report(arms_of([[0], [2], [0], [2]], [[0], [2], [0], []]), CCTK)
    assert (report.between["xrr_interval"].value, report.between["xrr_interval"].n) == (1, 3)
    assert report.between["alpha_interval_difference"].value is None


def test_the_difference_is_paired_across_arms():
    same = ragged(np.random.default_rng(0))
    difference = agreement_report(arms_of(same, same), CCTK).between["alpha_interval_difference"]
    assert (difference.low, difference.value, difference.high) == pytest.approx((0, 0, 0))


def test_subsets_follow_given_labels():
    arms = arms_of([[0, 0], [0, 0], [2, 2]], labels=[1, 1, 0])
    subsets = agreement_report(arms, CCTK).arms["no_context"].subsets
    assert (subsets["toxic"].n, subsets["non_toxic"].n) == (2, 1)


@pytest.mark.parametrize("code_lists", [[], [[]], [[0]], [[0, 0]], [[2, 2], [2, 2]]])
def test_degenerate_studies_give_valid_json_with_reasons(code_lists):
    document = agreement_report(arms_of(code_lists), CCTK).to_json()
    json.dumps(document, allow_nan=False)
    for arm in document["arms"].values():
        assert arm["subsets"]["all"]["alpha_interval"]["reason"]
    assert all(estimate["reason"] for estimate in document["between"].values())


@pytest.mark.parametrize("seed", range(25))
def test_our_coincidences_give_the_packages_alpha_on_ragged_data(seed):
    random = np.random.default_rng(seed)
    codes = sorted(random.choice(9, random.integers(2, 6), replace=False).tolist())
    code_lists = ragged(random, random.integers(8, 40), random.integers(3, 8), codes)
    scheme, matrix = graded(codes), np.array(code_lists, dtype=float).T
    found = agreement(arm_of(code_lists, scheme).counts, Categories.of(scheme))
    for distance in alpha.DISTANCES:
        reference = pytest.approx(
            krippendorff.alpha(matrix, level_of_measurement=distance), abs=1e-12
        )
        assert alpha.alpha(found.coincidences, np.array(codes, dtype=float), distance) == reference
        assert found.coefficients[f"alpha_{distance}"].value == reference


@pytest.mark.parametrize("seed", range(3))
def test_reordering_annotators_and_comments_changes_nothing(seed):
    random = np.random.default_rng(seed)
    lists, order = [np.array(ragged(random)) for _ in range(2)], random.permutation(30)
    shuffled = [arm[order][:, random.permutation(5)] for arm in lists]
    before, after = (agreement_report(arms_of(*of), CCTK).to_json() for of in (lists, shuffled))
    assert leaves(after) == pytest.approx(leaves(before), abs=1e-12)


def test_resampling_profiles_matches_resampling_comments():
    random = np.random.default_rng(3)
    counts = arm_of(ragged(random, 120)).counts
    counts = counts[counts.sum(axis=1) >= 2]
    resamples = (random.choice(counts, len(counts)) for _ in range(1500))
    plain = [krippendorff.alpha(value_counts=r, level_of_measurement="ordinal") for r in resamples]
    ours = agreement(counts, Categories.of(CCTK, "raw")).coefficients["alpha_ordinal"]
    assert (ours.low, ours.high) == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.02)


def test_resampling_in_batches_gives_the_same_intervals(monkeypatch):
    code_lists = ragged(np.random.default_rng(1))
    whole = coefficients(code_lists)["alpha_interval"].to_json()
    monkeypatch.setattr(bootstrap, "_CELLS_AT_ONCE", 5000)
    assert coefficients(code_lists)["alpha_interval"].to_json() == pytest.approx(whole)
