"""How far a study has come."""

from dataclasses import dataclass

import pandas as pd

from cctk.schemes.scheme import ARMS, Arm
from cctk.services.study import dataset, listing


@dataclass(frozen=True)
class Overview:
    arms: tuple[Arm, ...]
    """Those that the study is described by."""
    comments: int
    ratings: dict[Arm, int]
    labelled: dict[Arm, int]
    toxic: dict[Arm, int]
    compared: int
    """Comments with a label in both arms."""
    runs: int
    """Finished ones."""


def of(data: dataset.Dataset) -> Overview:
    labels = data.labels
    has_label = {arm: labels[f"label_{arm}"].notna() for arm in ARMS}
    return Overview(
        arms=data.described_arms,
        comments=len(labels),
        ratings={arm: int(labels[f"ratings_{arm}"].sum()) for arm in ARMS},
        labelled={arm: int(has_label[arm].sum()) for arm in ARMS},
        toxic={arm: int(labels[f"label_{arm}"].sum()) for arm in ARMS},
        compared=int(pd.concat(has_label, axis=1).all(axis=1).sum()),
        runs=listing.finished_runs(data.study),
    )
