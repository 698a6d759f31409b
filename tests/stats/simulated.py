"""Simulated crowds, whose ratings follow a logistic model with known parameters."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from cctk.schemes.scheme import ARMS
from cctk.stats.rated import RatedArm
from tests.stats.arms import CCTK


def crowd(
    random,
    comments=400,
    people=20,
    each=5,
    *,
    toxic=0.2,
    spread=2.5,
    severity=0.5,
    effect=0.0,
    effect_spread=0.0,
    same_people=False,
    planted=None,
):
    """Two arms of `people` each, who share the work evenly. All spreads are in log odds.

    `planted` gives some people's chance of a toxic code, whatever the comment. The context arm's
    people are numbered after the others, unless they are the `same_people`.
    """
    usual = random.normal(0, spread, comments)
    harshness = random.normal(0, severity, 2 * people)
    typical = usual + random.normal(0, severity, comments)
    start = brentq(lambda at: expit(at + typical).mean() - toxic, -30, 30)
    rows, arms = np.repeat(np.arange(comments), each), {}
    for turn, arm in enumerate(ARMS):
        rounds = np.tile(np.arange(people // each * each), (-(-comments // (people // each)), 1))
        who = random.permuted(rounds, axis=1).ravel()[: len(rows)]
        who += 0 if same_people else turn * people
        own = usual + turn * effect + random.normal(0, effect_spread, comments)
        chance = expit(start + own[rows] + harshness[who])
        for person, fixed in (planted or {}).items():
            chance[who == person] = fixed
        arms[arm] = RatedArm.of(rows, 2 * (random.random(len(rows)) < chance), comments, CCTK, who)
    return arms


def code_lists(arm):
    """The arm as `make_study` takes it: for each comment, a code or None from each person."""
    people = arm.annotators - arm.annotators.min()
    cells = np.full((len(arm.counts), people.max() + 1), None)
    cells[arm.rows, people] = np.take(CCTK.raw_codes, arm.columns)
    return cells.tolist()
