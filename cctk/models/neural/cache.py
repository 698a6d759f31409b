"""A bounded store for the frozen layers' output: one file a text, named by a hash of its content.

Any number of processes may share the folder. A file appears whole or not at all, and one that is
missing or of the wrong size is a miss, which costs only the time to compute it again.

`models.memo` is for small rows. A text's states take about 200 kB and are read in every epoch, and
SQLite reads those several times more slowly than files.
"""

import os
import uuid
from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor

DISK_LIMIT = 8 * 2**30
_SWEEPS = 16
"""How often the folder is measured while a limit's worth of bytes is written."""


class StateCache:
    """Keeps up to `memory_limit` bytes where they were computed, and the rest in `folder`."""

    def __init__(self, folder: Path, disk_limit: int = DISK_LIMIT, memory_limit: int = 0) -> None:
        self._folder = folder
        self._disk_limit = disk_limit
        self._disk_room = 0
        self._memory: dict[str, Tensor] = {}
        self._memory_room = memory_limit
        self.uses_memory = memory_limit > 0

    def get(self, key: str, shape: tuple[int, int], dtype: torch.dtype) -> Tensor | None:
        if key in self._memory:
            return self._memory[key]
        states = torch.empty(shape, dtype=dtype)
        path = self._folder / key
        with suppress(OSError), path.open("rb", buffering=0) as file:
            if file.readinto(states.view(torch.uint8).numpy()) == states.nbytes:
                os.utime(path)
                return states
        return None

    def put(self, key: str, states: Tensor) -> None:
        if states.nbytes <= self._memory_room:
            self._memory[key] = states.clone()
            self._memory_room -= states.nbytes
            return
        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if states.nbytes > self._disk_room:
                self._sweep()
            if states.nbytes <= self._disk_room:
                self._disk_room -= states.nbytes
                partial.write_bytes(states.cpu().view(torch.uint8).numpy().data)
                partial.replace(self._folder / key)
        except OSError:  # A full disk slows training down, and need not stop it.
            with suppress(OSError):
                partial.unlink()

    def _sweep(self) -> None:
        """Delete the files unused for longest, until there is room to write for a while."""
        files = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        room = self._disk_limit // _SWEEPS
        total = room
        for _, size, path in sorted(files, reverse=True):
            total += size
            if total > self._disk_limit:
                path.unlink(missing_ok=True)
        self._disk_room = room
