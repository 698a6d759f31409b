"""Audits of saved models, the run that the scoring API serves, and the API's keys."""

from sqlalchemy import JSON, CheckConstraint, Column, Integer, Table, Text

from cctk.store.tables.columns import created_at, metadata, owner, pk

audits = Table(
    "audits",
    metadata,
    owner("run_pk", "runs", primary_key=True),
    Column("fold", Integer, primary_key=True, autoincrement=False),
    Column("suite", Text, primary_key=True),
    # Lists of equal length: functionality, text, target (the group), hateful and prediction.
    Column("cases", JSON, nullable=False),
    created_at(),
)

# Secret, so that importing a study's archive never publishes a run.
publications = Table(
    "publications",
    metadata,
    Column("slot", Integer, primary_key=True, autoincrement=False),
    owner("run_pk", "runs"),
    Column("fold", Integer, nullable=False),
    Column("languages", JSON, nullable=False),
    CheckConstraint("slot = 1", name="only_one"),
    info={"secret": True},
)

api_keys = Table(
    "api_keys",
    metadata,
    pk(),
    Column("name", Text, nullable=False, unique=True),
    Column("token_hash", Text, nullable=False, unique=True),
    Column("per_minute", Integer, nullable=False),
    created_at(),
    info={"secret": True},
)
