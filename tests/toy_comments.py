"""Made-up comments whose labels follow from single words, and runs trained on them."""

import numpy as np
import pandas as pd

from cctk.services.runs import run_queue, runs
from cctk.worker.runner import run_here
from tests.factories import make_study

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"

RUDE = ["idiot", "moron", "stupid", "loser"]
KIND = ["friend", "thanks", "welcome", "lovely"]
FILLER = ["the", "page", "edit", "was", "table", "river", "today", "about", "source", "north"]


def sentences(rude, seed=0):
    """A distinct sentence for each flag, with a rude word where it is set."""
    random = np.random.default_rng(seed)
    return [
        " ".join([*random.choice(FILLER, 3), random.choice(RUDE if flag else KIND), str(row)])
        for row, flag in enumerate(rude)
    ]


def comments(size, seed=0, decided_by="text"):
    """As `Model.fit` takes them. The other of text and parent is noise."""
    label = (np.arange(size) % 3 == 0).astype(int)
    noise = np.random.default_rng(seed).random(size) < 0.5
    rude, provoked = (label if decided_by == each else noise for each in ("text", "parent"))
    return pd.DataFrame(
        {
            "text": sentences(rude, seed),
            "parent": sentences(provoked, seed + 1),
            "score_no_context": 0.1 + 0.4 * rude,
            "shift": 0.4 * provoked,
            "score:api": 0.2 + 0.5 * label,
            "truth": label.astype(float),
            "label": label,
        }
    )


def toy_study(workspace, size=120, name="study", unrated=0):
    """Rude comments are toxic. With context, so are the replies to a rude parent."""
    rows = np.arange(size + unrated)
    rude, provoked = rows % 4 == 0, rows % 5 == 0
    return make_study(
        workspace,
        [[2 * flag] * 3 for flag in rude[:size]],
        [[2 * flag] * 3 for flag in (rude | provoked)[:size]],
        name=name,
        texts=sentences(rude),
        parents=sentences(provoked, 1),
    )


def work(queued):
    """Do the runs' jobs, and return the runs as they ended."""
    workspace = queued[0].study.workspace
    run_here(workspace, [run.job.pk for run in queued], lambda job: None)
    return runs.get_many(workspace, [run.pk for run in queued])


def trained(study, *configs):
    return work(run_queue.queue(study, list(configs), "cpu"))
