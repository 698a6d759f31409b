"""Simulated ratings for the sample's comments.

`comments.csv` is model-written, and so are its three chances that a careful reader calls a text
toxic: the reply alone, the reply with its context, and the parent alone. Each simulated annotator
adds a severity of their own and noise to that chance's log-odds, and sometimes slips.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit

from cctk.schemes.scheme import CONTEXT, NO_CONTEXT

SEED = 2020
ANNOTATORS = 12
RATINGS = 5
PARTLY_RATED, UNRATED = 36, 12
"""How many comments are left open, so that a visitor has something to rate."""

_SEVERITY_SD = 0.4
_SLIP_CHANCE = 0.02
_CODE_CUTS = (-0.25, 0.25, 3.5)  # The log-odds at which codes 1, 2 and 3 begin.
_CHANCES = {NO_CONTEXT: "alone", CONTEXT: "with_context"}


def comments() -> pd.DataFrame:
    return _read()[["comment_id", "title", "parent", "text", "topic", "kind"]]


def ratings() -> pd.DataFrame:
    """One row a rating: the comment's columns, `arm`, `annotator` and `code`."""
    table, random = _read(), np.random.default_rng(SEED)
    wanted = np.full(len(table), RATINGS)
    wanted[-(PARTLY_RATED + UNRATED) :] = RATINGS - 2
    wanted[-UNRATED:] = 0
    rows = np.repeat(np.arange(len(table)), wanted)
    arms = []
    for number, (arm, column) in enumerate(_CHANCES.items()):
        people = np.concatenate([random.permutation(ANNOTATORS)[:count] for count in wanted])
        severity = random.normal(0, _SEVERITY_SD, ANNOTATORS)
        codes = _codes(table[column].to_numpy()[rows], severity[people], random)
        names = [f"simulated-{number * ANNOTATORS + person + 1:02}" for person in people]
        arms.append(comments().iloc[rows].assign(arm=arm, annotator=names, code=codes))
    return pd.concat(arms, ignore_index=True)


def _codes(chances: np.ndarray, severity: np.ndarray, random: np.random.Generator) -> np.ndarray:
    felt = logit(chances.clip(0.01, 0.99)) + severity + random.logistic(size=len(chances))
    slips = random.random(len(chances)) < _SLIP_CHANCE
    return np.where(slips, random.integers(4, size=len(chances)), np.digitize(felt, _CODE_CUTS))


def _read() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("comments.csv"), keep_default_na=False)
