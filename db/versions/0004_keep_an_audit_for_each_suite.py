"""Let a model keep its audit on HateCheck beside one on other cases."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    # SQLite rebuilds the table for this. No table refers to `audits`, so nothing cascades.
    with op.batch_alter_table("audits") as audits:
        audits.drop_constraint(op.f("pk_audits"), type_="primary")
        audits.create_primary_key(op.f("pk_audits"), ["run_pk", "fold", "suite"])
