"""Reddit's dumps, and ConvoKit's copies of them: their escapes, posts and deleted comments."""

import pandas as pd

from cctk.formats.roles import Roles, columns_of, of_kind
from cctk.formats.sheet import Sheet, TableFile, is_filled

NAME = "Reddit"

_TEXTS = ("body", "selftext", "title", "link_title")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # Last, so that `&amp;gt;` becomes `&gt;`.
COMMENT_PREFIX = "t1_"
POST_PREFIX = "t3_"
_DELETED = ("[deleted]", "[removed]")


def wrote(sheet: Sheet) -> bool:
    if sheet.format != "JSON":
        return False
    if "body" in sheet.cells and "parent_id" in sheet.cells:
        return bool(sheet.cells["parent_id"].str.startswith((COMMENT_PREFIX, POST_PREFIX)).any())
    return "selftext" in sheet.cells


def prepare(sheet: Sheet, file: TableFile) -> None:
    unescape(sheet, [column for column in _TEXTS if column in sheet.cells])


def unescape(sheet: Sheet, columns: list[str]) -> None:
    for column in columns:
        for escape, character in _ESCAPES.items():
            sheet.cells[column] = sheet.cells[column].str.replace(escape, character, regex=False)


def is_thread(sheet: Sheet, roles: Roles) -> bool:
    return bool(columns_of(roles, "parent_id")) or "selftext" in sheet.cells


def skip_empty(sheet: Sheet, roles: Roles) -> None:
    """A dump has entries with no text, such as links. In a file of ratings they are faults."""
    said = [column for role in ("text", "title") for column in columns_of(roles, role)]
    if is_thread(sheet, roles) and columns_of(roles, "text") and not of_kind(roles, "code"):
        said = said if "selftext" in sheet.cells else said[:1]
        sheet.skip(~sheet.cells[said].apply(is_filled).any(axis=1), "thread entries with no text")


def keep_as_context(sheet: Sheet, rows: pd.DataFrame) -> None:
    """Keep posts and deleted comments as context for their replies, but not to be rated."""
    if "selftext" in sheet.cells:
        is_post = (rows["text"] == "") & (rows["title"] != "") & (rows["parent_id"] == "")
        body = sheet.cells["selftext"]
        rows["text"] = rows["text"].mask(is_post, body.where(is_filled(body), rows["title"]))
        # Posts and comments are numbered apart, so one of each may have the same bare id.
        full_name = POST_PREFIX + rows["comment_id"].str.removeprefix(POST_PREFIX)
        rows["comment_id"] = rows["comment_id"].mask(is_post, full_name)
        _context_only(sheet, rows, is_post, "posts, kept only as context")
    deleted = rows["text"].isin(_DELETED) & rows["is_target"]
    _context_only(sheet, rows, deleted, "deleted comments, kept only as context")


def _context_only(sheet: Sheet, rows: pd.DataFrame, chosen: pd.Series, reason: str) -> None:
    rows["is_target"] &= ~chosen
    sheet.count_skipped(reason, int(chosen.sum()))
