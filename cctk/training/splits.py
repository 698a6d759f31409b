"""Monte Carlo folds: each a fresh, seeded, stratified 60/20/20 split that keeps groups whole."""

from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.errors import InputError
from cctk.models.config import Unit
from cctk.training.examples import judging_arm

Indices = NDArray[np.intp]

TRAIN, VALIDATION, TEST = "train", "validation", "test"
UNUSED = ""
"""A comment with no label to be judged on, whose text is in validation or test; or, where threads
are kept whole, one whose text is already in another part."""

HELD_OUT_SHARE = 0.2
MIN_PER_CLASS = 5
"""Three to train on, one to validate and one to test."""
_DRAWS, _CANDIDATES = 200, 5
"""More candidates would balance better, but make every fold of a few articles the same."""


def split(
    examples: pd.DataFrame, folds: int, seed: int, keep_together: Unit = "text"
) -> pd.DataFrame:
    """Each example's part, in one column a fold. Folds are numbered from 1.

    A fold depends on the seed and its own number only, and not on how many there are.
    """
    groups, judged, sizes, strata = _grouped(examples)
    columns = {}
    for fold in range(1, folds + 1):
        # RandomState's stream is frozen, so a seed gives the same splits in every NumPy.
        random = np.random.RandomState([seed, fold])
        if keep_together == "text":
            parts = _assign([random.permutation(stratum) for stratum in strata], sizes)[groups]
        else:
            parts = _keep_whole(examples, keep_together, groups, random)
        columns[fold] = np.where(judged | (parts == TRAIN), parts, UNUSED)
    return pd.DataFrame(columns, index=examples.index)


def check_size(examples: pd.DataFrame) -> None:
    """Refuse a study that cannot be split."""
    _grouped(examples)


def _grouped(examples: pd.DataFrame) -> tuple[Indices, NDArray[np.bool_], Indices, list[Indices]]:
    """Each example's group and whether it is judged; each group's size; each class's groups."""
    arm = judging_arm(examples)
    labels = examples[f"label_{arm}"].to_numpy()
    judged = ~np.isnan(labels)
    groups, texts = pd.factorize(examples["text"].str.strip())
    sizes = np.bincount(groups[judged], minlength=len(texts))
    toxic = np.bincount(groups[labels == 1], minlength=len(texts)) > 0
    strata = [np.flatnonzero(toxic), np.flatnonzero(~toxic & (sizes > 0))]
    if min(map(len, strata)) < MIN_PER_CLASS:
        raise InputError(
            "This study is too small or too one-sided to split. It needs at least "
            f"{MIN_PER_CLASS} toxic and {MIN_PER_CLASS} non-toxic comments with different texts, "
            f"and has {len(strata[0]):,} toxic and {len(strata[1]):,} non-toxic by its "
            f"{arm.replace('_', '-')} labels. Collect or import more ratings."
        )
    return groups, judged, sizes, strata


def _assign(strata: list[Indices], sizes: Indices) -> NDArray[np.object_]:
    """Each group's part."""
    parts = np.full(len(sizes), TRAIN, dtype=object)
    for stratum in strata:
        test, validation = _hold_out(stratum, sizes)
        parts[test], parts[validation] = TEST, VALIDATION
    return parts


def _keep_whole(
    examples: pd.DataFrame, unit: Unit, texts: Indices, random: np.random.RandomState
) -> NDArray[np.object_]:
    """Each example's part, with every thread or article in one.

    These hold both classes, so they cannot be stratified: the best balanced of a few draws is kept.
    """
    labels = examples[f"label_{judging_arm(examples)}"].to_numpy()
    groups, names = pd.factorize(examples[unit])
    classes = np.array([np.bincount(groups[labels == c], minlength=len(names)) for c in (0, 1)])
    sizes = classes.sum(axis=0)
    judged = np.flatnonzero(sizes)

    def imbalance(parts: NDArray[np.object_]) -> float:
        held_out = np.array([classes @ (parts == part) for part in (TEST, VALIDATION)])
        shares = held_out / classes.sum(axis=1)
        is_usable = held_out.all() and (classes @ (parts == TRAIN)).all()
        return np.abs(shares - HELD_OUT_SHARE).sum() if is_usable else np.inf

    if len(judged) >= 3:
        draws = (_assign([random.permutation(judged)], sizes) for _ in range(_DRAWS))
        usable = (each for each in draws if imbalance(each) < np.inf)
        parts = min(islice(usable, _CANDIDATES), key=imbalance, default=None)
        if parts is not None:
            parts = _once_each(parts[groups], texts)
            if all({0, 1} <= set(labels[parts == part]) for part in (TRAIN, VALIDATION, TEST)):
                return parts
    raise InputError(
        f"With each {unit} kept whole, this study's {len(judged):,} do not make three parts that "
        "each have toxic and non-toxic comments. Keep smaller groups together, or add comments."
    )


def _once_each(parts: NDArray[np.object_], texts: Indices) -> NDArray[np.object_]:
    """A text that is in several parts stays in the first of test, validation and training."""
    order = pd.Series(pd.Index([TEST, VALIDATION, TRAIN]).get_indexer(parts))
    return np.where(order == order.groupby(texts).transform("min"), parts, UNUSED)


def _hold_out(groups: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Two runs of groups with about a fifth of the comments each, and never none.

    A group too large for a fifth stays in training.
    """
    share = sizes[groups].sum() * HELD_OUT_SHARE
    groups = groups[np.argsort(sizes[groups] > share, kind="stable")]
    fitting = max(2, min(len(groups) - 1, int((sizes[groups] <= share).sum())))
    middles = sizes[groups].cumsum() - sizes[groups] / 2
    first = np.clip(np.searchsorted(middles, min(share, middles[fitting] / 2)), 1, fitting - 1)
    second = np.clip(np.searchsorted(middles, 2 * share), first + 1, fitting)
    return groups[:first], groups[first:second]
