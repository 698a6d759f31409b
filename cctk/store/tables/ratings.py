"""Annotators, their ratings, and labels that were given instead of derived."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKeyConstraint,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from cctk.schemes.scheme import ARMS
from cctk.store.tables.columns import created_at, metadata, one_of, owner, pk

annotators = Table(
    "annotators",
    metadata,
    pk(),
    owner("study_pk", "studies"),
    # An imported id, or the pseudonym of someone who rates in the browser.
    Column("name", Text, nullable=False),
    # The arm that they began in. Each rating has an arm of its own, which may be the other.
    Column("arm", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("excluded", Boolean, nullable=False, default=False),
    owner("import_pk", "imports", nullable=True),
    created_at(),
    UniqueConstraint("study_pk", "name"),
    UniqueConstraint("pk", "arm"),
    one_of("arm", ARMS),
    one_of("source", ["browser", "import", "simulated"]),
    sqlite_autoincrement=True,
)

# What is known of a person, such as their age group. It is personal data, and is erased with them.
annotator_attributes = Table(
    "annotator_attributes",
    metadata,
    owner("annotator_pk", "annotators", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    owner("import_pk", "imports", nullable=True),
)

# Current ratings only. `pk` is the order of arrival, which a correction keeps.
ratings = Table(
    "ratings",
    metadata,
    pk(),
    Column("study_pk", Integer, nullable=False, index=True),
    owner("comment_pk", "comments"),
    Column("arm", Text, nullable=False),
    owner("annotator_pk", "annotators", nullable=True),
    # Tells apart a comment's ratings in an arm where their annotators are unknown.
    Column("position", Integer),
    Column("code", Integer, nullable=False),
    # The names of the scheme's features that were marked, or null where none were asked.
    Column("features", JSON(none_as_null=True)),
    Column("purpose", Text, nullable=False, default="study"),
    Column("source", Text, nullable=False),
    Column("seconds", Double),
    Column("note", Text),
    owner("import_pk", "imports", nullable=True),
    created_at(),
    ForeignKeyConstraint(
        ["study_pk", "code"], ["codes.study_pk", "codes.code"], ondelete="CASCADE"
    ),
    Index(None, "annotator_pk", "comment_pk", "arm", unique=True),
    Index(None, "comment_pk", "arm", "position", unique=True),
    CheckConstraint("(annotator_pk IS NULL) <> (position IS NULL)", name="annotator_or_position"),
    one_of("arm", ARMS),
    # Split with OR, since SQLite checks an IN list of over two values slowly, row by row.
    CheckConstraint("purpose = 'study' OR purpose IN ('gold', 'qualification')", name="purpose"),
    CheckConstraint("source = 'import' OR source IN ('browser', 'simulated')", name="source"),
)

# What a rating was before it was corrected or undone.
replaced_ratings = Table(
    "replaced_ratings",
    metadata,
    pk(),
    owner("comment_pk", "comments", index=True),
    owner("annotator_pk", "annotators", index=True),
    Column("code", Integer, nullable=False),
    Column("features", JSON(none_as_null=True)),
    Column("seconds", Double),
    Column("note", Text),
    Column("rated_at", Double, nullable=False),
    created_at(),
)

given_labels = Table(
    "given_labels",
    metadata,
    owner("comment_pk", "comments", primary_key=True),
    Column("arm", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("label", Integer, nullable=False),
    Column("level", Integer),
    Column("features", JSON(none_as_null=True)),
    owner("import_pk", "imports", nullable=True),
    created_at(),
    one_of("arm", ARMS),
    one_of("source", ["import", "adjudication"]),
    CheckConstraint("label IN (0, 1)", name="label"),
)
