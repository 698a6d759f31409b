import krippendorff
import numpy as np
import pytest

from cctk.stats import prevalence

KEYS = ("pairwise", "variance", "alpha_nominal", "fleiss_kappa", "gwet_ac1", "brennan_prediger")


@pytest.mark.parametrize(
    ("name", "disagreements", "values"),
    [
        ("Scattered", (6, 5.5), (0.76, 0.12, -1 / 11, -0.136364, 0.695740, 0.52)),
        ("Concentrated", (3, 5.5), (0.88, 0.06, 5 / 11, 0.431818, 0.847870, 0.76)),
    ],
)
def test_the_two_scenarios(name, disagreements, values):
    found = prevalence.working(prevalence.scenario(name))
    assert (found.observed_disagreement, found.expected_disagreement) == pytest.approx(
        disagreements
    )
    assert [found.agreement.coefficients[key].value for key in KEYS] == pytest.approx(
        values, abs=1e-6
    )


def test_resizing_keeps_what_fits_and_cells_may_be_missing():
    matrix = prevalence.resized(prevalence.scenario("Concentrated"), 4, 6)
    assert matrix.sum(axis=0).tolist() == [0, 0, 0, 0, 2, 0]
    matrix[1:, 0] = matrix[1, 4] = np.nan
    found = prevalence.working(matrix)
    assert found.agreement.n == 5
    ratio = found.observed_disagreement / found.expected_disagreement
    assert 1 - ratio == pytest.approx(krippendorff.alpha(matrix))


def test_the_curves_match_simulated_annotators():
    random = np.random.default_rng(0)
    simulated = (random.random(50_000) < 0.05) == (random.random((4, 50_000)) < 0.9)
    found = prevalence.working(simulated.astype(float)).agreement.coefficients
    for key, [expected] in prevalence.expected_coefficients(np.array([0.05]), 0.9).items():
        assert found[key].value == pytest.approx(expected, abs=0.01)
