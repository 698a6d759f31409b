"""Choosing among comments at random, without giving away a comment's context."""

import hashlib
from collections.abc import Iterable, Sequence

from cctk.schemes.scheme import NO_CONTEXT
from cctk.services.annotation.desk import Desk, chance
from cctk.store.annotation import block_rows, leases, texts
from cctk.store.database import Row


class Picker:
    """Keeps someone without context from being handed both a comment and its parent.

    In a counterbalanced study it also bars what the halves cannot: see `_clash`.
    """

    def __init__(self, desk: Desk, annotator: Row) -> None:
        self._tx = desk.tx
        self._annotator_pk = annotator["pk"]
        self._is_on = annotator["arm"] == NO_CONTEXT and not desk.setup.allow_comment_and_parent
        self._block = annotator["arm"] if desk.setup.has_blocks else None
        self._annotator = annotator
        is_known = self._block == NO_CONTEXT and not annotator["arm_was_drawn"]
        self._elsewhere = block_rows.shown_elsewhere(desk.tx, annotator) if is_known else set()
        self._taken: dict[int | None, Row] = {}
        self._texts: set[int | None] = set()
        self._parents: set[int | None] = set()

    def take(self, comment_pks: Sequence[int], count: int, purpose: str = "study") -> list[Row]:
        """Up to `count` of these comments at random, leaving out those that the rule bars."""
        waiting = chance.sample(comment_pks, len(comment_pks))
        taken: list[Row] = []
        while waiting and (short := count - len(taken)) > 0:
            tried, waiting = waiting[:short], waiting[short:]
            found = texts.by_pk(self._tx, tried)
            taken += self._allowed(self._new_to_them([found[pk] for pk in tried], purpose))
        return taken

    def _new_to_them(self, comments: list[Row], purpose: str) -> list[Row]:
        if not self._block:
            return comments
        pairs = [_hashes(comment) for comment in comments]
        asked = {each for pair in pairs for each in pair if each is not None}
        titles = {comment["title"] for comment in comments} - {""}
        met, new = block_rows.related(self._tx, self._annotator, asked, titles), []
        for comment, (text, parent) in zip(comments, pairs, strict=True):
            if purpose == "study" and not self._elsewhere.isdisjoint((text, parent)):
                continue
            lease = {**comment, "text_hash": text, "parent_hash": parent}
            lease |= {"arm": self._block, "purpose": purpose}
            if not any(_clash(lease, earlier) for earlier in (*met, self._taken.get(text, lease))):
                new.append(comment)
                self._taken.setdefault(text, lease)
        return new

    def _allowed(self, comments: list[Row]) -> Iterable[Row]:
        if not self._is_on:
            yield from comments
            return
        pairs = [_hashes(comment) for comment in comments]
        asked = {each for pair in pairs for each in pair if each is not None}
        self._texts |= leases.met(self._tx, self._annotator_pk, "text_hash", asked)
        self._parents |= leases.met(self._tx, self._annotator_pk, "parent_hash", asked)
        for comment, (text, parent) in zip(comments, pairs, strict=True):
            if text not in self._parents and parent not in self._texts:
                self._texts.add(text)
                self._parents.add(parent)
                yield comment


def _clash(new: Row, earlier: Row) -> bool:
    """Whether two leases tie a person's blocks together, or are a check and its original.

    Texts recur under several ids, checks from outside the study are in neither half, and a later
    import may tie the halves together.
    """
    checks = sum(lease["purpose"] != "study" for lease in (new, earlier))
    if new["arm"] == earlier["arm"]:
        return checks == 1 and new["text_hash"] == earlier["text_hash"]
    shown = [{lease["text_hash"], lease["parent_hash"]} - {None} for lease in (new, earlier)]
    return bool(shown[0] & shown[1]) or new["title"] == earlier["title"] != ""


def _hashes(comment: Row) -> tuple[int | None, int | None]:
    return text_hash(comment["text"]), text_hash(comment["parent"])


def text_hash(text: str | None) -> int | None:
    if text is None:
        return None
    return int.from_bytes(hashlib.blake2b(text.strip().encode(), digest_size=6).digest())
