"""The Paradox lab's working checks by hand."""

import re
from fractions import Fraction

import numpy as np
import pytest

from cctk.findings import toy_steps
from cctk.stats import prevalence


def as_read(html):
    """Its text, with each fraction in brackets."""
    bracketed = re.sub("<span.*?>", "(", html).replace("</span>", ")").replace("(/)", "/")
    return re.sub("<.*?>", "", bracketed)


def by_hand(text):
    """The exact value of sums, products and fractions, as a reader would work them out."""
    text = text.replace("·", "*").replace("−", "-")
    return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", text), {"Fraction": Fraction})


def shown(matrix):
    return toy_steps.html(prevalence.working(matrix))


def random_matrix(seed):
    return np.random.default_rng(seed).choice([0, 1, np.nan], (8, 10), p=[0.55, 0.25, 0.2])


def test_both_forms_of_the_disagreements_are_shown():
    working = as_read(shown(prevalence.scenario("Scattered")))
    for part in ("o10 = 6", "e10 = 5.5", "25 = 0.24", "25 = 0.22", "−((1)/(11))"):
        assert part in working


@pytest.mark.parametrize(
    ("size", "figures", "reason"),
    [
        ((5, 5), ["0.88", "3.00", "5.50", "0.45"], None),
        ((5, 4), ["1.00", "0.00", "0.00", "–"], "no variation"),
        ((1, 5), ["–"] * 4, "no overlap"),
    ],
)
def test_its_figures_or_why_there_is_none(size, figures, reason):
    html = shown(prevalence.resized(prevalence.scenario("Concentrated"), *size))
    assert re.findall("<dd>(.*?)</dd>", html) == figures
    assert f"α is undefined: {reason}" in html if reason else "undefined" not in html


@pytest.mark.parametrize("seed", range(20))
def test_every_equals_sign_is_exact(seed):
    working = prevalence.working(random_matrix(seed))
    [observed], [chance], _, _, [alpha], _ = (formulas for _, formulas in toy_steps.steps(working))
    for formula in (observed, chance, alpha):
        *_, worked, result = as_read(formula).partition("≈")[0].split(" = ")
        assert by_hand(worked) == by_hand(result)
    expected = working.agreement.coefficients
    assert float(by_hand(result)) == pytest.approx(expected["alpha_nominal"].value)
    assert working.pairwise == pytest.approx(expected["pairwise"].value)


@pytest.mark.parametrize("seed", range(3))
def test_the_working_of_every_click_is_foreseen(seed):
    matrix = random_matrix(seed)
    foreseen = set(map(shown, prevalence.turned(matrix)))
    for cell, rating in np.ndenumerate(matrix):
        clicked = matrix.copy()
        clicked[cell] = 0 if np.isnan(rating) else (1, np.nan)[int(rating)]
        assert shown(clicked) in foreseen
