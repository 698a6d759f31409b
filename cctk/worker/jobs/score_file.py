"""Score the rows of an uploaded file."""

from cctk.services.background.jobs import Claim
from cctk.services.scoring import file_scoring


def run(claim: Claim) -> object:
    return file_scoring.work(claim)
