"""What a paper was made from, and the numbers that came out. It is meant to be published."""

import hashlib
import json
import platform
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

import cctk
from cctk.errors import InputError
from cctk.exports.paper.draft import Draft
from cctk.schemes.scheme import ARMS
from cctk.services.study import export_tables, setup
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selection
from cctk.stats import balance, bootstrap, robustness

NAME = "manifest.json"
FORMAT = 1

_LIBRARIES = ("numpy", "scipy", "pandas", "krippendorff", "gpboost", "matplotlib")
_ANALYSED_SETTINGS = ("arms", "whole_thread", "design")


class Numbers(TypedDict):
    """One topic's, as `Draft.numbers` gives them."""

    release_lacks: str
    macros: dict[str, str]
    text: list[str]
    floats: dict[str, list[str]]


@dataclass(frozen=True)
class StudyFacts:
    """What the analysis takes from a study's row, which a release bundle does not hold."""

    name: str
    origin: str
    target: int
    language: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    cctk_paper: int
    study: StudyFacts
    data_sha256: str
    filters: Selection
    """Annotators are named by their pseudonyms in the release."""
    by: list[str]
    mixed: bool
    seeds: dict[str, Any]
    versions: dict[str, str]
    files: dict[str, str]
    """The checksum of each file as it was written, which shows whether it has been edited."""
    numbers: dict[str, Numbers]

    @classmethod
    def of(cls, draft: Draft, data: Dataset, mixed: bool) -> "Manifest":
        """Without its files. `data` is the whole study."""
        study, material, chosen = data.study, draft.material, setup.values(data.study)
        settings = {name: chosen[name] for name in _ANALYSED_SETTINGS}
        return cls(
            FORMAT,
            StudyFacts(study.name, study.origin, study.target, study.language, settings),
            checksum(data),
            renamed(material.selection, pseudonyms(data)),
            list(material.by),
            mixed,
            {
                "bootstrap": bootstrap.SEED,
                "draw_of_ratings": robustness.SEED,
                "shuffles": balance.SEED,
                "runs": {run.name: run.config.seed for run in material.runs},
            },
            versions(),
            {},
            draft.numbers(),
        )

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        try:
            manifest = TypeAdapter(cls).validate_json(path.read_bytes())
        except ValidationError:
            manifest = None
        if manifest is None or manifest.cctk_paper != FORMAT:
            raise InputError(
                f"{path} is not the manifest of a paper that this release of CCTK can read. It is "
                "another file, damaged, or from a later release."
            )
        return manifest

    def to_bytes(self) -> bytes:
        return (json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n").encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(data: Dataset) -> str:
    """Of the comments, labels and ratings that count: the same in the archive and the release."""
    ratings = export_tables.in_order(data)
    ratings["annotator_pk"] = ratings["annotator_pk"].map(export_tables.pseudonyms(data))
    parts = [
        data.texts[["comment_id", "text", "parent", "title"]],
        data.labels[[f"label_{arm}" for arm in ARMS]],
        data.parents[["score_parent", "n_parent"]].round(9),
        pd.concat([ratings, data.all_marks.reindex(ratings.index).astype("Int64")], axis=1),
    ]
    return digest("".join(part.to_json(orient="values") for part in parts).encode())


def pseudonyms(data: Dataset) -> dict[str, str]:
    """By the annotators' names, which may be Prolific or Mechanical Turk ids."""
    given = export_tables.pseudonyms(data)
    return dict(zip(data.annotators.loc[given.index, "name"], given, strict=True))


def renamed(selection: Selection, names: dict[str, str]) -> Selection:
    def others(people: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [name for name in people if name not in names]:
            raise InputError(
                f'The filters name "{unknown[0]}", who has no rating that counts in this data. '
                "Leave them out of the filters."
            )
        return tuple(names[name] for name in people)

    return replace(selection, without=others(selection.without), only=others(selection.only))


def versions() -> dict[str, str]:
    own = {"cctk": cctk.__version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}
