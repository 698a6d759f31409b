"""Choosing among comments at random, without giving away a comment's context."""

import hashlib
from collections.abc import Iterable, Sequence

from cctk.schemes.scheme import NO_CONTEXT
from cctk.services.annotation.desk import Desk, chance
from cctk.store.annotation import leases, texts
from cctk.store.database import Row


class Picker:
    """Keeps someone without context from being handed both a comment and its parent."""

    def __init__(self, desk: Desk, annotator: Row) -> None:
        self._tx = desk.tx
        self._annotator_pk = annotator["pk"]
        self._is_on = annotator["arm"] == NO_CONTEXT and not desk.setup.allow_comment_and_parent
        self._texts: set[int | None] = set()
        self._parents: set[int | None] = set()

    def take(self, comment_pks: Sequence[int], count: int) -> list[Row]:
        """Up to `count` of these comments at random, leaving out those that the rule bars."""
        waiting = chance.sample(comment_pks, len(comment_pks))
        taken: list[Row] = []
        while waiting and (short := count - len(taken)) > 0:
            tried, waiting = waiting[:short], waiting[short:]
            found = texts.by_pk(self._tx, tried)
            taken += self._allowed([found[comment_pk] for comment_pk in tried])
        return taken

    def _allowed(self, comments: list[Row]) -> Iterable[Row]:
        if not self._is_on:
            yield from comments
            return
        pairs = [(text_hash(comment["text"]), text_hash(comment["parent"])) for comment in comments]
        asked = {each for pair in pairs for each in pair if each is not None}
        self._texts |= leases.met(self._tx, self._annotator_pk, "text_hash", asked)
        self._parents |= leases.met(self._tx, self._annotator_pk, "parent_hash", asked)
        for comment, (text, parent) in zip(comments, pairs, strict=True):
            if text not in self._parents and parent not in self._texts:
                self._texts.add(text)
                self._parents.add(parent)
                yield comment


def text_hash(text: str | None) -> int | None:
    if text is None:
        return None
    return int.from_bytes(hashlib.blake2b(text.strip().encode(), digest_size=6).digest())
