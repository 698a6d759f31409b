"""The planner's arithmetic, and its estimates from a pilot."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import stats

from cctk.schemes.scheme import ARMS, load_scheme
from cctk.stats import spreads
from cctk.stats.power import Precision, Spreads
from cctk.stats.rated import RatedArm
from cctk.stats.shift import mean_shift
from cctk.stats.spreads import estimate_spreads

STEPS = 200
TRUE = Spreads(severity=0.07, noise=0.09, comment_shift=0.06, response=0.05)
_USUAL = load_scheme()
FINE = replace(
    _USUAL,
    codes=tuple(replace(_USUAL.codes[0], code=n, normalised=n / STEPS) for n in range(STEPS + 1)),
)
"""So many codes that rounding adds no noise."""


@pytest.mark.parametrize(
    ("design", "comments", "people", "standard_error", "power"),
    [
        ("groups", 3000, 100, 0.032430, 0.150),
        ("groups", 2400, 600, 0.013710, 0.589),
        ("groups", 600, 40, 0.051561, 0.088),
        ("counterbalanced", 600, 40, 0.009928, 0.838),
    ],
)
def test_known_answers(design, comments, people, standard_error, power):
    found = Precision.of(design, comments, 5, people)
    assert found.standard_error == pytest.approx(standard_error, abs=5e-7)
    assert found.power(0.03) == pytest.approx(power, abs=5e-4)
    assert found.expected_power(0.03) == found.power(0.03)


def test_power_rises_from_the_tests_level_to_one_and_is_never_nan():
    errors = np.geomspace(1e4, 1e-4, 200)
    for degrees in (1, 2, 9, 39, 1000, 100_000):
        power = Precision(errors, degrees, errors, errors, degrees).power(1)
        assert power[0] == pytest.approx(0.05, abs=1e-4)
        assert (np.diff(power) > -1e-9).all()
        assert power[-1] > 0.999
    critical = stats.t.ppf(0.975, 4)
    expected = stats.nct.sf(critical, 4, 1) + stats.nct.cdf(-critical, 4, 1)
    assert Precision(1, 4, 1, 1, 4).power(1) == pytest.approx(expected)


@pytest.mark.parametrize(("target", "severity"), [(1, 0.07), (2, 0.07), (5, 0.12)])
def test_the_expected_margin_is_that_of_the_real_interval(target, severity):
    generator, comments, people = np.random.default_rng(5), 200, 20
    true = Spreads(severity, noise=0.06, comment_shift=0.02, response=0.005)
    rows, squares = np.repeat(np.arange(comments), target), []
    for _ in range(25):
        harsh, response = generator.normal(0, [severity, true.response], (people, 2)).T
        moved, arms = generator.normal(0, true.comment_shift, comments), {}
        for side, arm in enumerate(ARMS):
            # Each half of the comments goes round one half of the people, in a new order each time.
            seats = generator.random((comments * target // 10, 10)).argsort()
            who = 2 * seats.ravel() + (2 * rows // comments + side) % 2
            values = 0.5 + harsh[who] + generator.normal(0, true.noise, len(rows))
            values += (side - 0.5) * (moved[rows] + response[who])
            arms[arm] = RatedArm.of(rows, (STEPS * values.clip(0, 1)).round(), comments, FINE, who)
        found = mean_shift(arms, FINE).mean
        squares.append((found.high - found.value) ** 2)
    expected = Precision.of("counterbalanced", comments, target, people, true)
    assert np.sqrt(np.mean(squares)) == pytest.approx(expected.margin, rel=0.15)
    assert expected.margin > 1.3 * stats.t.ppf(0.975, people - 1) * expected.standard_error


def pilot(layout, seed, shift=0.0, comments=300, people=40, is_named=True):
    """Each comment gets 4 ratings an arm. In `batches` the same few people rate it together."""
    generator = np.random.default_rng(seed)
    severity, response = generator.normal(0, [TRUE.severity, TRUE.response], (people, 2)).T
    level, moved = generator.normal(0, [0.05, TRUE.comment_shift], (comments, 2)).T
    rows, arms = np.repeat(np.arange(comments), 4), {}
    for side, arm in enumerate(ARMS):
        team = side if layout == "groups" else (rows + side) % 2
        if layout == "batches":
            seats = (rows // 2 * 4 + np.tile(np.arange(4), comments)) % (people // 2)
        else:
            busy = generator.random((comments, people // 2)) * np.linspace(1, 3, people // 2)
            seats = busy.argsort()[:, :4].ravel()
        who = 2 * seats + team
        values = 0.5 + level[rows] + severity[who] + generator.normal(0, TRUE.noise, len(rows))
        values += (side - 0.5) * (moved[rows] + response[who])
        codes = (STEPS * values.clip(0.1, 0.9)).round() + side * STEPS * shift
        arms[arm] = RatedArm.of(rows, codes, comments, FINE, who if is_named else None)
    return arms


@pytest.mark.parametrize("layout", ["groups", "counterbalanced", "batches"])
def test_simulated_spreads_are_recovered(layout):
    found = [estimate_spreads(pilot(layout, seed), FINE) for seed in range(30)]
    truths = asdict(TRUE)
    if layout == "groups":
        assert {each["response"].reason for each in found} == {"too few people rated in both arms"}
        truths["severity"] = np.hypot(TRUE.severity, truths.pop("response") / 2)
    for name, truth in truths.items():
        values = np.array([each[name].value for each in found])
        assert np.sqrt(np.mean(values**2)) == pytest.approx(truth, rel=0.08), name
        assert np.mean([each[name].low <= truth <= each[name].high for each in found]) >= 0.8, name


def test_the_estimates_say_nothing_of_the_effect():
    plain, moved = (estimate_spreads(pilot("counterbalanced", 1, by), FINE) for by in (0, 0.1))
    for name in plain:
        assert moved[name].value == pytest.approx(plain[name].value)


def test_without_names_the_noise_holds_peoples_differences():
    found = estimate_spreads(pilot("counterbalanced", 2, people=400, is_named=False), FINE)
    assert found["severity"].value is found["response"].value is None
    together = np.linalg.norm([TRUE.noise, TRUE.severity, TRUE.response / 2])
    assert found["noise"].value == pytest.approx(together, rel=0.1)
    assert found["comment_shift"].value == pytest.approx(TRUE.comment_shift, rel=0.3)


def test_in_a_large_crowd_the_busiest_are_compared(monkeypatch):
    monkeypatch.setattr(spreads, "MOST_PEOPLE", 60)
    found = estimate_spreads(pilot("counterbalanced", 3, comments=1000, people=120), FINE)
    assert found["severity"].n == 60
    for name, truth in asdict(TRUE).items():
        assert found[name].value == pytest.approx(truth, rel=0.35), name


def test_any_small_pilot_gives_values_or_reasons():
    generator = np.random.default_rng(4)
    for _ in range(40):
        comments, people, arms = *generator.integers(1, 14, 2), {}
        for arm in ARMS:
            rows, who = np.nonzero(
                generator.random((comments, people)) < generator.random() * 1.3 - 0.2
            )
            codes = generator.integers(0, 4, len(rows))
            arms[arm] = RatedArm.of(rows, codes, comments, _USUAL, np.where(who % 5, who, -1))
        for each in estimate_spreads(arms, _USUAL).values():
            assert each.reason if each.value is None else each.low <= each.value <= each.high
