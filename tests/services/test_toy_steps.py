"""The Paradox lab's working checks by hand."""

import re
from fractions import Fraction

import numpy as np
import pytest

from cctk.findings.toy_steps import steps
from cctk.stats import prevalence


def by_hand(latex):
    """The exact value of sums, products and fractions, as a reader would work them out."""
    text = latex.replace(r"\cdot", "*").replace("}{", ")/(").replace("}", "))")
    text = re.sub(r"\\t?frac\{", "((", text)
    return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", text), {"Fraction": Fraction})


def test_both_forms_of_the_disagreements_are_shown():
    working = " ".join(
        formula for _, formula in steps(prevalence.working(prevalence.scenario("Scattered")))
    )
    for part in ("o_{10} = 6", "e_{10} = 5.5", "25 &= 0.24", "25 &= 0.22", r"-\tfrac{1}{11}"):
        assert part in working


@pytest.mark.parametrize("seed", range(20))
def test_every_equals_sign_is_exact(seed):
    matrix = np.random.default_rng(seed).choice([0, 1, np.nan], (8, 10), p=[0.55, 0.25, 0.2])
    working = prevalence.working(matrix)
    observed, chance, _, _, alpha, _ = (formula for _, formula in steps(working))
    for formula in (observed, chance, alpha):
        *_, worked, result = formula.partition(r"\approx")[0].split(" = ")
        assert by_hand(worked) == by_hand(result)
    expected = working.agreement.coefficients["alpha_nominal"].value
    assert float(by_hand(result)) == pytest.approx(expected)
