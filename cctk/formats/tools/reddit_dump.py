"""Reddit's dumps of comments and posts, which keep the site's escapes in their texts."""

from cctk.formats.reddit import COMMENT_PREFIX, POST_PREFIX
from cctk.formats.sheet import Sheet, TableFile

NAME = "Reddit"

_TEXTS = ("body", "selftext", "title", "link_title")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # Last, so that `&amp;gt;` becomes `&gt;`.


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
