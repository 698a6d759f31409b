"""`perspective` and `ca-conc-perspective`: predictions by a server, which is sent the comments."""

from collections.abc import Iterator
from functools import partial

import httpx
import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.models.base import Floats, Progress, ReadyModel, join
from cctk.models.memo import Rows, remembered
from cctk.models.perspective_client import MAX_BYTES, PerspectiveClient
from cctk.models.registry import reading

CACHE_FILE = "perspective.sqlite3"


class Perspective(ReadyModel):
    def predict(self, comments: pd.DataFrame) -> Floats:
        if not (server := self.config.server):
            raise InputError(f"{self.config.model} needs the address of a server (--server).")
        if comments.empty:
            return np.empty(0)
        rows = remembered(
            self.runtime.cache / CACHE_FILE if self.runtime.cache else None,
            # A server may give each key and language another model.
            repr((server, self.runtime.api_key, self.config.base_language)),
            self._texts(comments),
            partial(self._ask, server),
        )
        return rows[:, 0].astype(np.float64)

    def _ask(self, server: str, texts: list[str]) -> Iterator[tuple[list[str], Rows]]:
        done = 0

        def report() -> None:
            self.runtime.report(Progress(done / len(texts), f"asking about {len(texts):,} texts"))

        rate = self.config.requests_per_second
        client = PerspectiveClient(server, self.runtime.api_key, rate, report)
        with httpx.Client() as http:
            for text in texts:
                report()
                prediction = client.toxicity(http, text, self.config.base_language)
                yield [text], np.array([[prediction]], np.float32)
                done += 1

    def _texts(self, comments: pd.DataFrame) -> list[str]:
        """Each comment, or parent and comment joined, the longer cut first."""
        if not reading(self.config):
            return [_cut(text, MAX_BYTES) for text in comments["text"]]
        room, joined = MAX_BYTES - 1, []
        for parent, text in zip(comments["parent"], comments["text"], strict=True):
            parent = _cut(parent, max(room // 2, room - len(text.encode())))
            joined.append(join(parent, _cut(text, room - len(parent.encode()))))
        return joined


def _cut(text: str, size: int) -> str:
    """The whole characters in the first `size` bytes."""
    return text.encode()[:size].decode(errors="ignore")
