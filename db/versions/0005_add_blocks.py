"""Add each person's two blocks in a counterbalanced study, and each comment's half."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("needs", "checks"):
        op.add_column(name, sa.Column("half", sa.Integer(), nullable=False, server_default="0"))
    with op.batch_alter_table("enrolments") as table:
        table.add_column(sa.Column("blocks", sa.Text(), nullable=True))
        table.add_column(sa.Column("holds_until", sa.Double(), nullable=True))
        table.add_column(sa.Column("first_size", sa.Integer(), nullable=True))
        table.add_column(sa.Column("second_size", sa.Integer(), nullable=True))
        table.add_column(sa.Column("half", sa.Integer(), nullable=True))
        table.add_column(sa.Column("second_arm", sa.Text(), nullable=True))
        table.create_check_constraint(
            op.f("ck_enrolments_blocks"), "blocks IN ('under_way', 'left', 'done')"
        )
        table.create_check_constraint(
            op.f("ck_enrolments_second_arm"), "second_arm IN ('no_context', 'context')"
        )
