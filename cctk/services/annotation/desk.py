"""A desk is a study with an open transaction, its settings and the time.

All joining, leasing and answering happens at one, under the study's lock. A study's needs are the
stored counts of the ratings that each comment lacks in each arm.
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cctk.errors import NotFoundError
from cctk.languages.catalogue import translatable
from cctk.services.study import setup
from cctk.services.study.setup import Setup
from cctk.services.study.studies import Study
from cctk.services.workspace.workspace import Workspace
from cctk.store import study_rows
from cctk.store.annotation import block_rows, leases, needs
from cctk.store.database import Transaction

chance = random.Random()
"""Draws arms, orders and gold checks. Tests seed it."""

IDLE_SECONDS = 60
IDLE_COMMENTS = 6
"""Someone is idle after the expected time of this many comments, or `IDLE_SECONDS` if longer."""
MIN_SKIP_LIMIT = 5


@dataclass(frozen=True)
class Desk:
    tx: Transaction
    study: Study
    setup: Setup
    now: float

    @property
    def lease_end(self) -> float:
        return self.now + 60 * self.setup.lease_minutes

    @property
    def in_use(self) -> tuple[float, float]:
        """The earliest and latest expiry of a lease whose holder is not idle.

        A lease is extended whenever its holder is heard from, so an early expiry means that they
        are idle. One past the latest was made while the server's clock was ahead.
        """
        idle = max(IDLE_SECONDS, IDLE_COMMENTS * self.setup.seconds_per_comment)
        return max(self.lease_end - idle, self.now), self.lease_end + 2 * leases.SPARE_SECONDS

    @property
    def skip_limit(self) -> int:
        """A comment is set aside in an arm once this many people have skipped it there."""
        return max(self.study.target, MIN_SKIP_LIMIT)


@contextmanager
def open_desk(workspace: Workspace, study_pk: int) -> Iterator[Desk]:
    """The study as it is now, with its needs up to date. No other process can change either."""
    with workspace.db.locked(study_pk) as tx:
        row = study_rows.get(tx, study_pk)
        if row is None:
            raise NotFoundError(translatable("This study has been deleted."))
        study = Study.from_row(workspace, row)
        chosen = setup.of(study)
        needs.refresh(
            tx, study.pk, study.target, chosen.arms, chosen.rate_parents, chosen.has_blocks
        )
        desk = Desk(tx, study, chosen, time.time())
        if chosen.has_blocks:
            block_rows.reopen_lapsed(tx, study.pk, desk.now, latest=desk.in_use[1])
        yield desk


@contextmanager
def read_desk(study: Study) -> Iterator[Desk]:
    """A desk that only reads, and holds no lock meanwhile."""
    with open_desk(study.workspace, study.pk) as desk:
        pass  # Opening a desk brings the needs up to date.
    with study.db.read() as tx:
        yield replace(desk, tx=tx)


def people_rating(workspace: Workspace) -> int:
    """How many people hold comments, in all studies."""
    with workspace.db.read() as tx:
        return leases.holders(tx, time.time())
