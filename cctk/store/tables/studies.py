"""Studies, their comments, and the imports that brought them."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from cctk.store.tables.columns import created_at, metadata, one_of, owner, pk

studies = Table(
    "studies",
    metadata,
    pk(),
    Column("name", Text, nullable=False, unique=True),
    Column("scheme", JSON, nullable=False),
    Column("origin", Text, nullable=False, default="import"),
    Column("state", Text, nullable=False, default="open"),
    Column("target", Integer, nullable=False, default=5),
    Column("language", Text, nullable=False, default="en"),
    Column("settings", JSON, nullable=False, default=dict),
    # False while the import that creates the study is still staging.
    Column("visible", Boolean, nullable=False, default=True),
    created_at(),
    one_of("state", ["open", "paused", "closed"]),
    CheckConstraint("target >= 1", name="target"),
    sqlite_autoincrement=True,
)

codes = Table(
    "codes",
    metadata,
    owner("study_pk", "studies", primary_key=True),
    Column("code", Integer, primary_key=True, autoincrement=False),
)

# Rows that name an import stay out of sight until it is committed.
imports = Table(
    "imports",
    metadata,
    pk(),
    owner("study_pk", "studies", index=True),
    Column("name", Text, nullable=False),
    Column("committed", Boolean, nullable=False, default=False),
    Column("heartbeat_at", Double),
    Column("summary", JSON, nullable=False, default=dict),
    created_at(),
    sqlite_autoincrement=True,
)

comments = Table(
    "comments",
    metadata,
    pk(),
    owner("study_pk", "studies"),
    Column("comment_id", Text, nullable=False),
    # Empty where the text is withheld, and only the id is known.
    Column("text", Text, nullable=False),
    Column("title", Text, nullable=False, default=""),
    Column(
        "parent_pk",
        Integer,
        ForeignKey("comments.pk", deferrable=True, initially="DEFERRED"),
        index=True,
    ),
    # False for a comment that is only there as another's parent.
    Column("is_target", Boolean, nullable=False, default=True),
    # The file's other columns, by name, as strings.
    Column("extra", JSON(none_as_null=True)),
    owner("import_pk", "imports", nullable=True),
    UniqueConstraint("study_pk", "comment_id"),
)

# What an import added to a comment that was there already, so that it can be undone. An import only
# fills in what is missing, so the names are enough.
comment_additions = Table(
    "comment_additions",
    metadata,
    owner("import_pk", "imports", primary_key=True),
    owner("comment_pk", "comments", primary_key=True, index=True),
    # Some of "text", "title", "parent_id" and "is_target".
    Column("parts", JSON, nullable=False),
    Column("extra_columns", JSON, nullable=False),
)

imported_scores = Table(
    "imported_scores",
    metadata,
    owner("comment_pk", "comments", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Double, nullable=False),
    owner("import_pk", "imports", nullable=True),
)
