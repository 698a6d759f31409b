"""Download and import the CAT data."""

from cctk.services.background.jobs import Claim
from cctk.services.transfer import cat


def run(claim: Claim) -> list[str]:
    return cat.download(claim.workspace, claim.report)
