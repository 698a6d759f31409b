"""Alembic's entry. The app hands over its connection; the `alembic` command uses the workspace."""

from alembic import context
from sqlalchemy import Connection

from cctk.services.workspace.workspace import Workspace
from cctk.store.tables import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata)
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    with Workspace.from_settings().db.write() as tx:
        migrate(tx)
