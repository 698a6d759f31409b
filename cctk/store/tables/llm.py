"""Language models that rate a study. They are kept apart, so no query of ratings can meet them."""

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Column,
    ForeignKeyConstraint,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from cctk.schemes.scheme import ARMS
from cctk.store.tables.columns import created_at, metadata, one_of, owner, pk

llm_annotators = Table(
    "llm_annotators",
    metadata,
    pk(),
    owner("study_pk", "studies"),
    # Null once it is deleted. The row stays, since it still counts as tried.
    Column("name", Text),
    Column("source", Text, nullable=False),
    # Each of these three is empty where it does not apply, or an import did not say.
    Column("server", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("prompt", Text, nullable=False),
    # How the model was asked, such as the temperature. Never a key.
    Column("settings", JSON, nullable=False),
    created_at(),
    UniqueConstraint("study_pk", "name"),
    one_of("source", ["server", "local", "import"]),
    sqlite_autoincrement=True,
)

llm_answers = Table(
    "llm_answers",
    metadata,
    owner("llm_pk", "llm_annotators", primary_key=True),
    owner("comment_pk", "comments", primary_key=True, index=True),
    Column("arm", Text, primary_key=True),
    Column("study_pk", Integer, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
    Column("code", Integer),
    # One for each of the scheme's codes, in its order, where the model gave them.
    Column("probabilities", JSON(none_as_null=True)),
    # The start of what the model wrote.
    Column("reply", Text, nullable=False),
    # The name that the server gave its model, or the commit of a local one.
    Column("version", Text, nullable=False),
    # A hash of the texts that it was shown. Empty for an imported answer.
    Column("shown", Text, nullable=False),
    created_at(),
    ForeignKeyConstraint(
        ["study_pk", "code"], ["codes.study_pk", "codes.code"], ondelete="CASCADE"
    ),
    one_of("arm", ARMS),
    one_of("outcome", ["rated", "refused", "unreadable", "too_long"]),
    CheckConstraint("(outcome = 'rated') = (code IS NOT NULL)", name="code"),
)
