"""How far a study has come."""

from dataclasses import dataclass

import pandas as pd

from cctk.schemes.scheme import ARMS, Arm
from cctk.services.runs import runs
from cctk.services.study import dataset, studies
from cctk.services.workspace.workspace import Workspace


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
        runs=finished_runs(data.study),
    )


def finished_runs(study: studies.Study) -> int:
    return sum(run.status == "done" for run in runs.classifiers(study))


def listing(workspace: Workspace) -> list[dict[str, object]]:
    """One record a study."""
    pairs = ((study, of(dataset.load(study))) for study in studies.all_studies(workspace))
    return [
        {
            "name": study.name,
            "scheme": study.scheme.name,
            "state": study.state,
            "comments": overview.comments,
            "ratings": sum(overview.ratings.values()),
            "runs": overview.runs,
        }
        for study, overview in pairs
    ]
