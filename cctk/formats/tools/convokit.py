"""A ConvoKit corpus: a folder whose `utterances.jsonl` has its titles in `conversations.json`."""

import json
from pathlib import Path

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.filetypes import records
from cctk.formats.sheet import Sheet, TableFile
from cctk.formats.tools import reddit

NAME = "ConvoKit"

_UTTERANCES = ("utterances.jsonl", "utterances.json")
_CONVERSATIONS = "conversations.json"
_SIDE_FILES = (_CONVERSATIONS, "speakers.json", "users.json", "corpus.json", "index.json")
_THREAD_IDS = ("conversation_id", "root")
_TITLES = ("title", "page_title")


def utterances(folder: Path) -> Path | None:
    return next((folder / name for name in _UTTERANCES if (folder / name).is_file()), None)


def is_side_file(path: Path) -> bool:
    """Whether it is one of the files beside the utterances, which hold no comments."""
    return path.name in _SIDE_FILES and utterances(path.parent) is not None


def wrote(sheet: Sheet) -> bool:
    columns = set(sheet.cells.columns)
    is_threaded = bool(columns & {"reply-to", "reply_to"} and columns & set(_THREAD_IDS))
    return sheet.format == "JSON" and "text" in columns and is_threaded


def prepare(sheet: Sheet, file: TableFile) -> None:
    cells, conversations = sheet.cells, file.path.with_name(_CONVERSATIONS)
    if "title" not in cells and conversations.is_file():
        threads = cells[next(column for column in _THREAD_IDS if column in cells)]
        cells["title"] = threads.map(_titles(conversations)).fillna("").astype("str")
    if "meta.subreddit" in cells or "meta.permalink" in cells:
        reddit.unescape(sheet, [column for column in ("text", "title") if column in cells])


def _titles(path: Path) -> dict[str, str]:
    """By conversation. Newer corpora keep its fields under `meta`."""
    limits.check(path.name, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
    try:
        threads = json.loads(path.read_bytes())
        fields = [thread.get("meta", thread) for thread in threads.values()]
        titles = [next((of[key] for key in _TITLES if of.get(key)), "") for of in fields]
    except (ValueError, AttributeError, RecursionError):
        raise InputError(
            f"{path.name} is not ConvoKit's list of conversations. Download the corpus again, or "
            "take that file out of its folder."
        ) from None
    return dict(zip(threads, (records.whole(str(title)) for title in titles), strict=True))
