"""Linking each comment to its parent, which may be named by id, by text, or by both."""

from collections.abc import Iterable

import pandas as pd

from cctk.formats.batch import loose, parent_id_of
from cctk.formats.tools.reddit import COMMENT_PREFIX, POST_PREFIX

_EXAMPLES = 3


def link(comments: pd.DataFrame, stored: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    """The comments, with `parent_id` naming a comment that exists or else empty.

    Parents that are known only by their text come first, as comments that are not to be rated.
    """
    if (comments["parent_id"] != "").any():
        comments = _follow_ids(comments, stored, warnings)
    by_text = (comments["parent_id"] == "") & (comments["parent"] != "")
    named = comments[by_text]
    made = pd.Series([parent_id_of(text) for text in named["parent"].tolist()], named.index, "str")
    parents = named.assign(
        comment_id=made, text=named["parent"], parent="", title="", extra="", is_target=False
    )
    parents = parents.drop_duplicates("comment_id")
    parents = parents[pd.Index(comments["comment_id"]).get_indexer(parents["comment_id"]) < 0]
    comments = comments.assign(parent_id=comments["parent_id"].mask(by_text, made))
    return pd.concat([parents, comments], ignore_index=True)


def _follow_ids(comments: pd.DataFrame, stored: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    texts, titles = _lookup("text", comments, stored), _lookup("title", stored, comments)
    replies = _lookup("parent_id", comments, stored).keys()
    known = {*comments["comment_id"].tolist(), *stored["comment_id"].tolist()}
    links, missing = _lookup("parent_id", stored), []
    found: dict[str, str] = {}
    columns = (comments[name].tolist() for name in ("comment_id", "parent_id", "parent"))
    for child, wanted, text in zip(*columns, strict=True):
        if not wanted:
            continue
        names = [wanted, COMMENT_PREFIX + wanted, wanted.removeprefix(COMMENT_PREFIX)]
        if (post := wanted.removeprefix(POST_PREFIX)) not in replies:
            names.append(post)
        names.append(wanted.removesuffix(".0"))  # pandas saves whole numbers with gaps so.
        parent = next((name for name in names if name in known), None)
        if parent is None and not text:
            missing.append(child)
        elif (
            parent and parent != child and (not text or loose(text) == loose(texts.get(parent, "")))
        ):
            found[child] = parent
    looped = _in_cycles(links | found, found)
    for child in looped:
        del found[child]
    _warn(warnings, missing, "a parent that is in neither the files nor the study")
    _warn(warnings, looped, "a parent that leads back to itself")
    titles = _thread_titles(links | found, titles)
    own_ids, own_parents = comments["comment_id"].tolist(), comments["parent"].tolist()
    parent_ids = [found.get(comment_id, "") for comment_id in own_ids]
    linked = {
        "parent_id": parent_ids,
        "parent": [texts.get(*pair) for pair in zip(parent_ids, own_parents, strict=True)],
        "title": [titles.get(comment_id, "") for comment_id in own_ids],
    }
    return comments.assign(**{name: pd.array(cells, "str") for name, cells in linked.items()})


def _lookup(column: str, *tables: pd.DataFrame) -> dict[str, str]:
    """The column's filled cells by comment. A later table wins."""
    pairs = (zip(t["comment_id"].tolist(), t[column].tolist(), strict=True) for t in tables)
    return {comment_id: cell for table in pairs for comment_id, cell in table if cell}


def _in_cycles(links: dict[str, str], starts: Iterable[str]) -> list[str]:
    walked: dict[str, str] = {}
    looped: set[str] = set()
    for start in starts:
        comment = start
        while comment in links and comment not in walked:
            walked[comment] = start
            comment = links[comment]
        while walked.get(comment) == start and comment not in looped:
            looped.add(comment)
            comment = links[comment]
    return [comment for comment in starts if comment in looped]


def _thread_titles(links: dict[str, str], titles: dict[str, str]) -> dict[str, str]:
    """A reply with no title has its nearest ancestor's."""
    titles = dict(titles)
    for comment in links:
        path: dict[str, None] = {}
        while comment not in titles and comment in links and comment not in path:
            path[comment] = None
            comment = links[comment]
        titles |= dict.fromkeys(path, titles.get(comment, ""))
    return titles


def _warn(warnings: list[str], comment_ids: list[str], what: str) -> None:
    if comment_ids:
        examples = ", ".join(f'"{comment_id}"' for comment_id in comment_ids[:_EXAMPLES])
        warnings.append(
            f"Comments that name {what} get no parent: {len(comment_ids):,}, such as {examples}."
        )
