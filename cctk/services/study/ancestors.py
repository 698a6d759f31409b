"""Where each comment sits in its conversation."""

import pandas as pd

MAX_ANCESTORS = 100
"""A deeper comment is read with its nearest ancestors only."""


def thread_places(comments: pd.DataFrame) -> pd.DataFrame:
    """From each comment's `comment_id`, `text` and `parent_pk`, its `ancestors` and `thread`."""
    ids, texts, parents = (comments[c].to_dict() for c in ("comment_id", "text", "parent_pk"))
    places: dict[object, tuple[tuple[str, ...], str]] = {}
    for start in ids:
        path: dict[object, None] = {}
        while start in ids and start not in places and start not in path:
            path[start] = None
            start = parents[start]
        for comment in reversed(path):
            if (parent := parents[comment]) in places:
                ancestors, thread = places[parent]
                places[comment] = ((*ancestors[1 - MAX_ANCESTORS :], texts[parent]), thread)
            else:
                places[comment] = ((), ids[comment])
    return pd.DataFrame([places[pk] for pk in ids], comments.index, ["ancestors", "thread"])
