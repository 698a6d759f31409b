"""Tagging a switch with its cause. A tag stays with its comment if the label switches back."""

from collections.abc import Iterable

import pandas as pd

from cctk.errors import InputError
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.store import tag_rows

SUGGESTED = ("sarcasm", "quotation", "banter", "agrees with abuse", "toxic parent", "noise")
MAX_LENGTH = 40
MAX_TAGS = 10


def of(study: Study) -> pd.DataFrame:
    """`comment_pk` and `tag`, with a row for each of a comment's tags."""
    with study.db.read() as tx:
        return tag_rows.of_study(tx, study.pk)


def version(study: Study) -> tuple[object, ...]:
    """A key for caching what is computed from the tags."""
    with study.db.read() as tx:
        return tag_rows.version(tx, study.pk)


def replace(
    study: Study, comment_id: str, tags: Iterable[str], *, seen: Iterable[str] | None = None
) -> list[str]:
    """Give the comment these tags. Case and spacing do not make a new tag.

    With the tags that were `seen`, only the difference is applied, so others' changes stay.
    """
    wanted = {" ".join(tag.lower().split()) for tag in tags} - {""}
    if any(len(tag) > MAX_LENGTH or not tag.isprintable() for tag in wanted):
        raise InputError(f"A tag is at most {MAX_LENGTH} printable characters. Shorten it.")
    with study.db.locked(study.pk) as tx:
        comment_pk = studies.comment(tx, study, comment_id)["comment_pk"]
        if seen is not None:
            before, stored = set(seen), tag_rows.TAGS.find(tx, comment_pk=comment_pk)
            wanted = ({row["tag"] for row in stored} - (before - wanted)) | (wanted - before)
        if len(wanted) > MAX_TAGS:
            raise InputError(f"A comment takes at most {MAX_TAGS} tags. Remove some.")
        tag_rows.TAGS.remove(tx, comment_pk=comment_pk)
        for tag in wanted:
            tag_rows.TAGS.add(tx, comment_pk=comment_pk, tag=tag)
    return sorted(wanted)
