"""Import uploaded files, or say what importing them would do."""

from typing import Any

from cctk.services import import_drafts
from cctk.services.jobs import Claim


def run(claim: Claim) -> dict[str, Any]:
    return import_drafts.run(claim)
