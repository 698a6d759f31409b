"""Write a file for the export page to offer."""

from typing import Any

from cctk.services import prepared
from cctk.services.jobs import Claim


def run(claim: Claim) -> dict[str, Any]:
    return prepared.run(claim)
