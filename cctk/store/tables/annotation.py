"""Rating in the browser: links, consent, checks, and who has been handed which comment."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, text

from cctk.schemes.scheme import ARMS
from cctk.store.tables.columns import created_at, metadata, one_of, owner, pk

invites = Table(
    "invites",
    metadata,
    pk(),
    owner("study_pk", "studies", index=True),
    Column("token_hash", Text, nullable=False, unique=True),
    # The open link is for anyone. A personal link belongs to the first person who consents.
    Column("is_open", Boolean, nullable=False),
    owner("annotator_pk", "annotators", nullable=True, index=True),
    Column("arm", Text),
    Column("revoked", Boolean, nullable=False, default=False),
    created_at(),
    one_of("arm", ARMS),
    info={"secret": True},
    sqlite_autoincrement=True,
)

# What is known of an annotator who rates in the browser.
enrolments = Table(
    "enrolments",
    metadata,
    owner("annotator_pk", "annotators", primary_key=True),
    Column("prolific_pid", Text, index=True, info={"secret": True}),
    Column("prolific_study_id", Text, info={"secret": True}),
    Column("prolific_session_id", Text, info={"secret": True}),
    # Null until the qualification round is over.
    Column("qualified", Boolean),
    # Their status, or null while they are at work.
    Column("outcome", Text),
    # The number of their latest lease. None is used twice, even after a comment is removed.
    Column("last_number", Integer, nullable=False, default=0),
    # Their number of ratings when the outcome was stored. Null where release 0.1.0 stored it.
    Column("rated_at_outcome", Integer),
    # True unless their link, or their part in another study, fixed their arm.
    Column("arm_was_drawn", Boolean),
    # The rest is null unless they were admitted to a counterbalanced study.
    # Their ratings fill places unless they have `left`, and count once they are `done`.
    Column("blocks", Text),
    # Someone `under_way` who is not heard from by this time has left.
    Column("holds_until", Double),
    # How many study ratings each block is to have.
    Column("first_size", Integer),
    Column("second_size", Integer),
    # The half of the comments, 1 or 2, that their present block is drawn from.
    Column("half", Integer),
    # Null until their first block is closed.
    Column("second_arm", Text),
    one_of("blocks", ["under_way", "left", "done"]),
    one_of("second_arm", ARMS),
    one_of(
        "outcome",
        [
            "finished",
            "screened_out",
            "no_work",
            "stopped",
            "waiting",
            "interrupted",
            "no_consent",
        ],
    ),
)

# The annotators that a cookie stands for: at most one in each study.
browsers = Table(
    "browsers",
    metadata,
    Column("token_hash", Text, primary_key=True),
    owner("annotator_pk", "annotators", primary_key=True, index=True),
    created_at(),
    info={"secret": True},
)

documents = Table(
    "documents",
    metadata,
    owner("study_pk", "studies", primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("text", Text, nullable=False),
    created_at(),
    one_of("kind", ["consent", "guidelines"]),
)

consents = Table(
    "consents",
    metadata,
    owner("annotator_pk", "annotators", primary_key=True),
    Column("consent_version", Integer, primary_key=True, autoincrement=False),
    Column("guidelines_version", Integer, primary_key=True, autoincrement=False),
    created_at(),
)

# A check's comment has `is_target` false. An arm with no row here is not given that check.
checks = Table(
    "checks",
    metadata,
    owner("comment_pk", "comments", primary_key=True),
    Column("arm", Text, primary_key=True),
    owner("study_pk", "studies", index=True),
    Column("purpose", Text, nullable=False),
    Column("right_codes", JSON, nullable=False),
    Column("explanation", Text, nullable=False),
    # In a counterbalanced study, the half whose threads it is from. 0 for any other check.
    Column("half", Integer, nullable=False, server_default="0"),
    one_of("arm", ARMS),
    one_of("purpose", ["gold", "qualification"]),
)

# Every comment that an annotator was ever handed. Their card knows it only by its `number`.
leases = Table(
    "leases",
    metadata,
    owner("annotator_pk", "annotators", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    owner("comment_pk", "comments"),
    Column("arm", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("state", Text, nullable=False, default="unanswered"),
    # The lease holds a place until this time. Zero once it is answered or given back.
    Column("expires_at", Double, nullable=False),
    # How many answers it has had, which tells a new answer from a repeated one.
    Column("revision", Integer, nullable=False, default=0),
    Column("skip_note", Text),
    Column("answered_at", Double),
    # Hashes, since one text may be rated under one id and be a parent under another.
    Column("text_hash", BigInteger, nullable=False),
    Column("parent_hash", BigInteger),
    Index(None, "annotator_pk", "comment_pk", unique=True),
    Index(None, "annotator_pk", "expires_at"),
    Index(None, "annotator_pk", "state", "purpose"),
    Index(None, "annotator_pk", "text_hash"),
    Index(None, "annotator_pk", "parent_hash"),
    Index(None, "comment_pk", "arm", "expires_at"),
    one_of("arm", ARMS),
    one_of("purpose", ["study", "gold", "qualification"]),
    one_of("state", ["unanswered", "rated", "skipped"]),
)

# How many ratings each comment lacks in each arm. Derived, so that leasing need not count.
needs = Table(
    "needs",
    metadata,
    owner("comment_pk", "comments", primary_key=True),
    Column("arm", Text, primary_key=True),
    Column("study_pk", Integer, nullable=False, index=True),
    # The comment's place in the order of work, the same in both arms.
    Column("turn", BigInteger, nullable=False),
    # Negative where there is a surplus.
    Column("missing", Integer, nullable=False),
    # 1 or 2 in a counterbalanced study, and 0 in any other.
    Column("half", Integer, nullable=False, server_default="0"),
    # Its migration gives PostgreSQL the same condition. Here, that would import a second dialect.
    Index(None, "study_pk", "arm", "turn", sqlite_where=text("missing > 0")),
    info={"transient": True},
)

# The settings and imports that a study's `needs` were computed from, to notice when they change.
needs_bases = Table(
    "needs_bases",
    metadata,
    owner("study_pk", "studies", primary_key=True),
    Column("basis", Text, nullable=False),
    info={"transient": True},
)
