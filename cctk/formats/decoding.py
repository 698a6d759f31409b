"""Opening a text file in the encoding that it was saved in."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from cctk.errors import InputError

WINDOWS = "Windows-1252"
_JUDGED_BYTES = 4 * 1024**2
_NAMES = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16LE",
    "cp1252": WINDOWS,
}


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that it was read in."""


def encoding_of(path: Path) -> str:
    """One of the encodings that spreadsheets save in. Short files cannot tell more apart."""
    with path.open("rb") as file:
        start = file.read(_JUDGED_BYTES + 1)
    found = chardet.detect(start, max_bytes=_JUDGED_BYTES, include_encodings=[*_NAMES, "ascii"])
    codec = codecs.lookup(found["encoding"] or "ascii").name
    return _NAMES.get(codec, "UTF-8")


@contextmanager
def open_text(path: Path, encoding: str, name: str = "") -> Iterator[TextIO]:
    """The file's text, without a byte-order mark and with its line ends as they are."""
    try:
        codec = codecs.lookup(encoding).name
        file = path.open(encoding="utf-8-sig" if codec == "utf-8" else codec, newline="")
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try utf-8 or cp1251.') from None
    try:
        with file:
            yield file
    except UnicodeError:
        raise EncodingError(
            f"{name or path.name} is not {encoding} text. Check that it is the kind of file that "
            "its name says, and save it again as UTF-8."
        ) from None
