"""Writing a study out: one of its tables, its archive, or its release bundle."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from cctk.atomic_write import replacing
from cctk.errors import InputError
from cctk.exports import release
from cctk.formats import files
from cctk.services.study import dataset, export_tables
from cctk.services.study.dataset import Dataset
from cctk.services.study.studies import Study
from cctk.services.transfer import archives
from cctk.services.workspace.workspace import DATABASE_FILE

TABLES: dict[str, Callable[[Dataset], pd.DataFrame]] = {
    "comments": export_tables.comments,
    "ratings": export_tables.private_ratings,
    "labels": export_tables.labels,
    "switches": export_tables.switches,
    "parents": export_tables.parents,
    "annotators": export_tables.annotators,
}
BUNDLES: dict[str, Callable[[Study, BinaryIO], None]] = {
    "archive": archives.write,
    "release": release.write,
}


def export(study: Study, kind: str, path: Path, attributes: Sequence[str] = ()) -> int | None:
    """Write the file, and give a table's number of rows. A table's format follows the name.

    `attributes` are those of annotators that a release is to hold.
    """
    if attributes and kind != "release":
        raise InputError("Attributes are chosen only for a release. Name none (--attribute).")
    if kind in BUNDLES:
        if path.suffix.lower() in files.READABLE:
            raise InputError(f"The {kind} is a ZIP file. End its name in .zip.")
        if path.resolve() == (study.workspace.home / DATABASE_FILE).resolve():
            raise InputError(f"{path} is the workspace's database. Name another file.")
        with replacing(path) as file:
            if attributes:
                release.write(study, file, attributes)
            else:
                BUNDLES[kind](study, file)
        return None
    if kind not in TABLES:
        raise InputError(f'"{kind}" cannot be exported. Use one of {", ".join(TABLES | BUNDLES)}.')
    write = files.writer(path.suffix)
    with replacing(path) as file:
        table = TABLES[kind](dataset.load(study))
        write(table, file)
    return len(table)
