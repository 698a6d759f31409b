"""Comments and what is said of them, as tidy tables: from files, or from a study."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

PLACE = {"file": "int64", "row": "int64"}
"""Where a row came from: the position of its file in the import, and its number there."""

COLUMNS = {
    "comments": {
        "comment_id": "str",
        "text": "str",
        "title": "str",
        "parent_id": "str",
        "parent": "str",
        "is_target": "bool",
        "extra": "str",
    },
    "ratings": {
        "comment_id": "str",
        "arm": "str",
        "annotator": "str",
        "position": "int64",
        "code": "int64",
        "features": "str",
    },
    "labels": {
        "comment_id": "str",
        "arm": "str",
        "label": "int64",
        "level": "str",
        "features": "str",
    },
    "scores": {"comment_id": "str", "name": "str", "score": "float64"},
    "attributes": {"annotator": "str", "name": "str", "value": "str"},
}
NO_POSITION = -1
PARENT_PREFIX = "parent-"


@dataclass(frozen=True)
class Batch:
    """A string that is absent is empty. `extra` is a JSON object of the file's other columns.

    A rating has an `annotator`, or else a `position` among its comment's ratings in its arm.
    `features` is a JSON list of those that are marked, and a label's `level` a code's digits.
    `attributes` are what is known of annotators, such as their age group.
    """

    comments: pd.DataFrame
    ratings: pd.DataFrame
    labels: pd.DataFrame
    scores: pd.DataFrame
    attributes: pd.DataFrame

    @classmethod
    def of(cls, **parts: Iterable[pd.DataFrame]) -> "Batch":
        """Each table from its parts, which may be none."""
        return cls(**{name: _stack(parts.get(name, ()), COLUMNS[name] | PLACE) for name in COLUMNS})


def loose(text: str) -> str:
    """A text without the differences that saving it again can make."""
    composed = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    return composed.replace("\r\n", "\n").replace("\r", "\n").strip()


def hashed_id(*texts: str) -> str:
    """An id for what has none. Stored studies hold these, so the recipe must never change."""
    return hashlib.sha256(json.dumps([loose(text) for text in texts]).encode()).hexdigest()[:20]


def parent_id_of(text: str) -> str:
    """The id of a parent known only by its text. The prefix keeps it from a comment to rate."""
    return PARENT_PREFIX + hashlib.sha256(text.encode()).hexdigest()[:20]


def _stack(parts: Iterable[pd.DataFrame], columns: dict[str, str]) -> pd.DataFrame:
    tables = [part[list(columns)] for part in parts if len(part)]
    if not tables:
        return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})
    table = pd.concat(tables, ignore_index=True)
    return table.astype({name: kind for name, kind in columns.items() if table[name].dtype != kind})
