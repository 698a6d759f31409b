"""Let a person rate in both arms and have attributes, and note what an import adds to a comment."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # SQLite rebuilds the table for this. No table refers to `ratings`, so nothing cascades.
    with op.batch_alter_table("ratings") as ratings:
        ratings.drop_constraint(op.f("fk_ratings_annotator_pk_arm"), type_="foreignkey")
        ratings.create_foreign_key(
            op.f("fk_ratings_annotator_pk"),
            "annotators",
            ["annotator_pk"],
            ["pk"],
            ondelete="CASCADE",
        )
        ratings.drop_index(op.f("ix_ratings_annotator_pk_comment_pk"))
        ratings.create_index(
            op.f("ix_ratings_annotator_pk_comment_pk_arm"),
            ["annotator_pk", "comment_pk", "arm"],
            unique=True,
        )
    op.create_table(
        "annotator_attributes",
        sa.Column("annotator_pk", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("import_pk", sa.Integer(), nullable=True),
        _owner("annotator_attributes", "annotator_pk", "annotators"),
        _owner("annotator_attributes", "import_pk", "imports"),
        sa.PrimaryKeyConstraint("annotator_pk", "name", name=op.f("pk_annotator_attributes")),
    )
    op.create_table(
        "comment_additions",
        sa.Column("import_pk", sa.Integer(), nullable=False),
        sa.Column("comment_pk", sa.Integer(), nullable=False),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.Column("extra_columns", sa.JSON(), nullable=False),
        _owner("comment_additions", "import_pk", "imports"),
        _owner("comment_additions", "comment_pk", "comments"),
        sa.PrimaryKeyConstraint("import_pk", "comment_pk", name=op.f("pk_comment_additions")),
    )
    op.create_index(op.f("ix_comment_additions_comment_pk"), "comment_additions", ["comment_pk"])


def _owner(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{owner}.pk"], name=name, ondelete="CASCADE")
