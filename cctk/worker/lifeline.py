"""The pipe from the server to one of its processes. It closes even when the server is killed."""

import os
from typing import BinaryIO


def take() -> BinaryIO:
    """The pipe, moved off standard input, which is empty from then on.

    On Windows, loading SciPy's libraries inspects standard input, and hangs for as long as another
    thread waits to read from it (numpy#24290).
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return pipe
