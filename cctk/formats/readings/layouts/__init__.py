"""The layouts that a table may have. Each is a function that offers the ways in which it fits.

To add one, write that function and list it here. If no role or option can express it yet, add that
to `formats/roles.py` and read it in `formats/ratings/`.
"""

from collections.abc import Callable, Iterator

from cctk.formats.readings.layouts import (
    annotator_columns,
    comment_columns,
    comment_rows,
    person_rows,
    rating_rows,
    vote_counts,
)
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

Layout = Callable[[Table, View], Iterator[Answer]]

OF_COMMENTS: tuple[Layout, ...] = (
    comment_columns.texts,
    comment_columns.ids_only,
    person_rows.forms,
    person_rows.attributes,
)
"""Where a table's comments may be, if no header says."""

OF_RATINGS: tuple[Layout, ...] = (
    rating_rows.offers,
    annotator_columns.offers,
    comment_rows.arm_columns,
    comment_rows.listed_ratings,
    vote_counts.by_class,
    vote_counts.as_share,
    vote_counts.as_count,
    comment_rows.one_verdict,
)
"""Where its ratings may be."""
