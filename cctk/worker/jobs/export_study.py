"""Write a file for the export page to offer."""

from typing import Any

from cctk.exports import prepared
from cctk.services.background.jobs import Claim


def run(claim: Claim) -> dict[str, Any]:
    return prepared.run(claim)
