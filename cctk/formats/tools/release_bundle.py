"""Our own release bundle, as `exports/release.py` writes it: labels, ratings and their scheme."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cctk.errors import InputError
from cctk.formats.sheet import Sheet, TableFile
from cctk.schemes.scheme import checked_scheme

NAME = "Release bundle"

_SCHEME = "scheme.json"
_MAX_SCHEME_BYTES = 1024**2
_TABLES = ("data/labels.parquet", "data/ratings.parquet", "data/parents.parquet")


def is_bundle(folder: Path) -> bool:
    return (folder / _SCHEME).is_file() and (folder / _TABLES[0]).is_file()


def tables(folder: Path) -> list[Path]:
    return [folder / name for name in _TABLES if (folder / name).is_file()]


def prepare(sheets: Sequence[Sheet], folder: TableFile) -> None:
    scheme = _scheme(folder)
    for sheet in sheets:
        sheet.format, sheet.scheme = NAME, scheme
    labels = sheets[0]
    sources = labels.cells.filter(like="source_")
    if adjudicated := int((sources == "adjudication").sum().sum()):
        labels.warnings.append(
            f"{folder.name}: adjudicated labels ({adjudicated:,}) become imported ones, which give "
            "way to the ratings once a comment has its target. The study's archive keeps them."
        )


def _scheme(folder: TableFile) -> dict[str, Any]:
    place = f"{folder.name}/{_SCHEME}"
    with (folder.path / _SCHEME).open("rb") as file:
        text = file.read(_MAX_SCHEME_BYTES)
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{place} is not valid JSON. Download the release again.") from None
    return checked_scheme(values, place).to_json()
