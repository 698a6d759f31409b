"""Probing a fitted model: each test comment again, with other test comments' parents and with none.

A swap moves every parent along a seeded order, so each is read as often as it was before. If
parents are noise, a comment's own is then just one more of them.
"""

import numpy as np
import pandas as pd

from cctk.errors import UnavailableError
from cctk.models.base import AdditiveModel, Model, Progress
from cctk.training import cost
from cctk.training.cost import MOST_SWAPS


def probe(model: Model, test: pd.DataFrame, own: pd.Series | None, epochs: int) -> pd.DataFrame:
    """A row for each test comment, with what it predicts for those that have a parent.

    `own`, `no_parent`, and over the `swaps` their mean `swapped` and `swapped_variance`, which
    together give their mean squared error against any truth. `swaps` is 0 for the other comments.
    The argument `own` saves a pass, and `epochs` is how long the model was trained.
    """
    replies = test.loc[test["parent"].str.strip() != "", ["text", "parent"]]
    if (size := len(replies)) < 2:
        return pd.DataFrame({"swaps": 0}, test.index)
    affordable = (
        MOST_SWAPS if isinstance(model, AdditiveModel) else cost.swaps(model.config, epochs)
    )
    count = min(affordable, MOST_SWAPS, size - 1)
    order = np.random.RandomState(model.config.seed).permutation(size)
    donors = [np.roll(order, step + 1)[order.argsort()] for step in range(count)]
    parents, without = replies["parent"].to_numpy(), replies.assign(parent="")
    model.runtime.report(Progress(1.0, "probing with other parents"))
    if isinstance(model, AdditiveModel):
        base, whole = model.margins(without), model.margins(replies)
        with_own, alone = model.link(whole), model.link(base)
        swapped = np.array([model.link(base + (whole - base)[donor]) for donor in donors])
    else:
        with_own = model.predict(replies) if own is None else own[replies.index].to_numpy()
        alone = model.predict(without)
        swapped = np.array([model.predict(replies.assign(parent=parents[d])) for d in donors])
    if not np.isfinite([with_own, alone, *swapped]).all():
        raise UnavailableError("The model's predictions with other parents are not numbers.")
    columns = {"swapped": swapped.mean(axis=0), "swapped_variance": swapped.var(axis=0)}
    found = pd.DataFrame({"own": with_own, "no_parent": alone, **columns}, replies.index)
    return found.reindex(test.index).assign(swaps=count * test.index.isin(replies.index))
