"""The layouts that a table may have. Each module offers the ways in which its layout fits.

To add one, write its `offers` and list it here. If no role or option can express it yet, add that
to `formats/roles.py` and read it in `formats/ratings/`.
"""

from collections.abc import Callable, Iterator

from cctk.formats.readings.layouts import (
    annotator_columns,
    arm_columns,
    ids_only,
    listed_ratings,
    one_verdict,
    people_file,
    people_in_rows,
    rating_rows,
    text_column,
    toxic_share,
    toxic_votes,
    vote_counts,
)
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

Layout = Callable[[Table, View], Iterator[Answer]]

OF_COMMENTS: tuple[Layout, ...] = (
    text_column.offers,
    ids_only.offers,
    people_in_rows.offers,
    people_file.offers,
)
"""Where a table's comments may be, if no header says."""

OF_RATINGS: tuple[Layout, ...] = (
    rating_rows.offers,
    annotator_columns.offers,
    arm_columns.offers,
    listed_ratings.offers,
    vote_counts.offers,
    toxic_share.offers,
    toxic_votes.offers,
    one_verdict.offers,
)
"""Where its ratings may be."""
