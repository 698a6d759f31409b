"""Import uploaded files, or say what importing them would do."""

from typing import Any

from cctk.services.background.jobs import Claim
from cctk.services.transfer import import_drafts


def run(claim: Claim) -> dict[str, Any]:
    return import_drafts.run(claim)
