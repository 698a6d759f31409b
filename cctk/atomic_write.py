"""Writing a file so that a failure, or a power cut, leaves the earlier one or the whole new one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from cctk.errors import InputError

PARTIAL_PREFIX = ".cctk-"
"""Begins the name of the folder that holds a file until it is whole."""


@contextmanager
def replacing(
    path: Path,
    mode: int = 0o666,
    *,
    check: Callable[[Path], None] | None = None,
    scratch: Path | None = None,
) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only when it is whole and passes `check`.

    It is written beside `path`, or in `scratch` if that folder is on the same disk.
    """
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
        with path.open("wb") as file:
            yield file
        return
    is_near = scratch and scratch.stat().st_dev == path.parent.stat().st_dev
    with TemporaryDirectory(
        dir=scratch if is_near else path.parent, prefix=PARTIAL_PREFIX
    ) as folder:
        partial = Path(folder, path.name)
        partial.touch(mode)
        with partial.open("wb") as file:
            yield file
        with partial.open("r+b") as written:  # A writer may have closed the first.
            os.fsync(written.fileno())
        if check:
            check(partial)
        partial.replace(path)
