"""Queries on audits, the published run and API keys."""

from sqlalchemy import bindparam, select, true

from cctk.store.database import Row, Transaction
from cctk.store.rows import Rows
from cctk.store.tables.runs import runs
from cctk.store.tables.scoring import api_keys, audits, publications

AUDITS = Rows(audits)
KEYS = Rows(api_keys)
PUBLICATION = Rows(publications, slot=1)
"""There is one at most."""

# Built once, since every request to the API runs it.
_GRANT = (
    select(api_keys.c.token_hash, api_keys.c.per_minute, publications, runs.c.key.label("run_key"))
    .select_from(api_keys.outerjoin(publications.join(runs), true()))
    .where(api_keys.c.token_hash == bindparam("token_hash"))
)


def grant(tx: Transaction, token_hash: str) -> Row | None:
    """The key with this hash, and the publication's columns, which are null without one."""
    return tx.execute(_GRANT, {"token_hash": token_hash}).mappings().first()
