"""Made-up comments whose levels follow from single words, in the layout of the DETOXIS corpus."""

import numpy as np
import pandas as pd

from tests.toy_comments import FILLER, KIND, RUDE

WORDS = [KIND, ["silly", "daft"], RUDE, ["vermin", "destroy"]]
PATTERN = [0, 0, 1, 0, 2, 0, 1, 3, 0, 2, 0]


def corpus(size=220, seed=0, noise=0.0):
    """Threads of four comments, in articles of five threads. `noise` of the words mislead."""
    random, rows = np.random.default_rng(seed), np.arange(size)
    levels = np.resize(PATTERN, size)
    written = np.where(random.random(size) < noise, random.integers(0, 4, size), levels)
    texts = [
        " ".join([*random.choice(FILLER, 3), random.choice(WORDS[level]), f"n{seed}x{row}"])
        for row, level in enumerate(written)
    ]
    return pd.DataFrame(
        {
            "topic": [f"article {row // 20}" for row in rows],
            "thread_id": "0_000",
            "comment_id": [f"c{row:04}" for row in rows],
            "reply_to": [f"c{row - bool(row % 4):04}" for row in rows],
            "comment_level": 1 + (rows % 4 > 0),
            "comment": texts,
            "insult": (levels == 2).astype(int),
            "aggressiveness": (levels == 3).astype(int),
            "sarcasm": 0,
            "toxicity": (levels > 0).astype(int),
            "toxicity_level": levels,
        }
    )


def graded(size=220, seed=0, noise=0.0):
    """As `Model.fit` takes them."""
    table = corpus(size, seed, noise)
    columns = {"comment": "text", "toxicity_level": "truth", "toxicity": "label"}
    columns |= {name: f"feature:{name}" for name in ("insult", "aggressiveness")}
    return table[list(columns)].rename(columns=columns).assign(parent="")


def write_vectors(path, header=False):
    """GloVe's layout, or word2vec's. A word points along the axis of its level."""
    random = np.random.default_rng(0)
    axes = {word: axis for axis, words in enumerate([*WORDS, FILLER]) for word in words}
    lines = [
        " ".join([word, *map("{:.4f}".format, 4 * np.eye(5)[axis] + random.normal(0, 0.2, 5))])
        for word, axis in axes.items()
    ]
    path.write_text("\n".join([f"{len(lines)} 5"] * header + lines) + "\n", encoding="utf-8")
    return path


def write_submission(path, labels):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{row}\t{label}\n" for row, label in enumerate(labels)))
    return path
