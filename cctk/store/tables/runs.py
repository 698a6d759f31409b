"""Runs and their finished folds. Tables of comments are Parquet, and name them by `comment_id`."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from cctk.store.tables.columns import created_at, metadata, one_of, owner, pk

runs = Table(
    "runs",
    metadata,
    pk(),
    owner("study_pk", "studies", index=True),
    # A run that is not finished has the status of its job.
    Column(
        "job_pk",
        Integer,
        ForeignKey("jobs.pk", ondelete="SET NULL"),
        index=True,
        info={"transient": True},
    ),
    # Names the folder of its saved models.
    Column("key", Text, nullable=False),
    Column("config", JSON, nullable=False),
    Column("requested_device", Text, nullable=False),
    Column("judged_on", Text, nullable=False),
    Column("data_fingerprint", Text, nullable=False),
    Column("splits_fingerprint", Text, nullable=False),
    # Comments with a label in the training arm that the run's goal leaves out.
    Column("left_out", Integer, nullable=False),
    # Each epoch's losses so far, of all folds.
    Column("curves", JSON, nullable=False, default=list),
    created_at(),
    Column("finished_at", Double),
    # Every label and every fold's parts when the run was queued, so that it resumes on the same.
    Column("snapshot", LargeBinary, nullable=False),
    one_of("judged_on", ["no_context", "context"]),
    sqlite_autoincrement=True,
)

folds = Table(
    "folds",
    metadata,
    owner("run_pk", "runs", primary_key=True),
    Column("fold", Integer, primary_key=True, autoincrement=False),
    Column("trained_on", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("device", Text, nullable=False),
    Column("hardware", Text, nullable=False),
    Column("versions", JSON, nullable=False),
    Column("predictions", LargeBinary, nullable=False),
)
