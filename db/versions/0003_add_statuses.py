"""Add the statuses of people who wait, were interrupted, or declined changed terms."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    with op.batch_alter_table("enrolments") as table:
        table.add_column(sa.Column("rated_at_outcome", sa.Integer(), nullable=True))
        table.add_column(sa.Column("arm_was_drawn", sa.Boolean(), nullable=True))
        table.drop_constraint(op.f("ck_enrolments_outcome"), type_="check")
        table.create_check_constraint(
            op.f("ck_enrolments_outcome"),
            "outcome IN ('finished', 'screened_out', 'no_work', 'stopped', "
            "'waiting', 'interrupted', 'no_consent')",
        )
