"""One table taken apart into a batch."""

from collections import Counter

import pandas as pd

from cctk.errors import InputError
from cctk.formats.batch import Batch
from cctk.formats.faults import Faults
from cctk.formats.import_options import Scale
from cctk.formats.ratings import attributes, comments, given_labels
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.ratings.row_arms import Arms
from cctk.formats.roles import COUNTED, columns_of, may_be_shared
from cctk.formats.table import Table
from cctk.formats.values import Meanings


def check(table: Table) -> None:
    """Refuse a table that no reading of its other columns could mend."""
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows to import. Check that it is the right file.")
    for role, count in Counter(table.roles.values()).items():
        is_paired = role == "annotator" and count == len(columns_of(table.roles, "code"))
        if count > 1 and not (may_be_shared(role) or is_paired):
            columns = " and ".join(f'"{column}"' for column in columns_of(table.roles, role))
            raise InputError(f"{table.name}: {columns} both have the role {role}. Choose one.")
    for first, second in ((["code"], COUNTED), (["count"], ["share"])):
        if (one := table.of_kind(*first)) and (other := table.of_kind(*second)):
            raise InputError(
                f'{table.name}: "{one[0]}" and "{other[0]}" would each give the ratings. Leave one '
                "out (--map ignore=COLUMN)."
            )


def batch_of(
    table: Table, file: int, cells: RatingCells, scale: Scale, meanings: Meanings, faults: Faults
) -> Batch:
    parts: dict[str, list[pd.DataFrame]] = {"attributes": attributes.read(table, faults)}
    if table.names_comments:
        rows = comments.rows_of(table.sheet, table.roles, faults)
        arms = Arms(table, meanings, faults)
        comments.give_ids(rows, None if cells.is_one_row_a_rating else arms.by_row)
        parts |= {
            "ratings": [cells.ratings(rows, scale, arms)] if cells.items else [],
            "labels": given_labels.labels(
                table, rows, meanings, arms, cells.is_one_row_a_rating, faults
            ),
            "scores": given_labels.scores(table, rows, faults),
            "comments": [comments.comments_of(table.sheet, table.roles, rows)],
        }
    return Batch.of(**{name: [part.assign(file=file) for part in parts[name]] for name in parts})
