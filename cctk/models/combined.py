"""`combined` and `ca-combined`: other runs' saved models, each in a folder inside its own."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cctk.models.base import Floats, Model, ReadyModel
from cctk.models.placeholders import prepared
from cctk.models.saved import load_model
from cctk.stats.pooling import Pool

_POOL_FILE = "pool.json"


def member_folder(folder: Path, place: int) -> Path:
    return folder / f"member-{place + 1}"


class Combined(ReadyModel):
    """Its `pool` is fitted to the members' stored predictions, so it has nothing to learn."""

    pool: Pool
    _members: list[Model]

    def predict(self, comments: pd.DataFrame) -> Floats:
        columns = []
        for member in self._members:
            member.runtime = replace(member.runtime, report=self.runtime.report)
            columns.append(member.predict(prepared(comments, member.config)))
        return self.pool.predict(np.column_stack(columns))

    def save(self, folder: Path) -> None:
        (folder / _POOL_FILE).write_text(json.dumps(asdict(self.pool), indent=2), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self.pool = Pool(**json.loads((folder / _POOL_FILE).read_text(encoding="utf-8")))
        self._members = [
            load_model(member_folder(folder, place), self.runtime.device, self.runtime.cache)
            for place in range(len(self.pool.slopes))
        ]

    def prepare_to_serve(self) -> None:
        for member in self._members:
            member.prepare_to_serve()
