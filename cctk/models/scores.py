"""`score:NAME`: the scores of another system, imported with the comments."""

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.models.base import Floats, ReadyModel


class ImportedScore(ReadyModel):
    def predict(self, comments: pd.DataFrame) -> Floats:
        if self.config.model not in comments:
            raise InputError(
                f"{self.config.model} is a column of imported scores, so it cannot score new "
                "comments. Choose a trained model."
            )
        return comments[self.config.model].to_numpy(np.float64)
