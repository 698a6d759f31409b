"""Writing a file so that a failure, or a power cut, leaves the earlier one or the whole new one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from cctk.errors import InputError


@contextmanager
def replacing(
    path: Path,
    mode: int = 0o666,
    *,
    check: Callable[[Path], None] | None = None,
    scratch: Path | None = None,
) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only when it is whole and passes `check`.

    It is written beside `path`, or in `scratch`, a folder on the same disk.
    """
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
        with path.open("wb") as file:
            yield file
        return
    with TemporaryDirectory(dir=scratch or path.parent, prefix=".cctk-") as folder:
        partial = Path(folder, path.name)
        partial.touch(mode)
        with partial.open("wb") as file:
            yield file
        with partial.open("r+b") as written:  # A writer may have closed the first.
            os.fsync(written.fileno())
        if check:
            check(partial)
        partial.replace(path)
