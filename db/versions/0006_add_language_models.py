"""Add language models as annotators, with their answers."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "llm_annotators",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("study_pk", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("server", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("prompt", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.CheckConstraint(
            "source IN ('server', 'local', 'import')", name=op.f("ck_llm_annotators_source")
        ),
        sa.ForeignKeyConstraint(
            ["study_pk"],
            ["studies.pk"],
            name=op.f("fk_llm_annotators_study_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_llm_annotators")),
        sa.UniqueConstraint("study_pk", "name", name=op.f("uq_llm_annotators_study_pk_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "llm_answers",
        sa.Column("llm_pk", sa.Integer(), nullable=False),
        sa.Column("comment_pk", sa.Integer(), nullable=False),
        sa.Column("arm", sa.Text(), nullable=False),
        sa.Column("study_pk", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("code", sa.Integer(), nullable=True),
        sa.Column("probabilities", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("shown", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.CheckConstraint("arm IN ('no_context', 'context')", name=op.f("ck_llm_answers_arm")),
        sa.CheckConstraint(
            "outcome IN ('rated', 'refused', 'unreadable', 'too_long')",
            name=op.f("ck_llm_answers_outcome"),
        ),
        sa.CheckConstraint(
            "(outcome = 'rated') = (code IS NOT NULL)", name=op.f("ck_llm_answers_code")
        ),
        sa.ForeignKeyConstraint(
            ["llm_pk"],
            ["llm_annotators.pk"],
            name=op.f("fk_llm_answers_llm_pk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["comment_pk"],
            ["comments.pk"],
            name=op.f("fk_llm_answers_comment_pk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["study_pk", "code"],
            ["codes.study_pk", "codes.code"],
            name=op.f("fk_llm_answers_study_pk_code"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("llm_pk", "comment_pk", "arm", name=op.f("pk_llm_answers")),
    )
    for column in ("comment_pk", "study_pk"):
        op.create_index(op.f(f"ix_llm_answers_{column}"), "llm_answers", [column])
