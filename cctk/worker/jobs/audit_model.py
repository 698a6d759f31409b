"""Run a saved model on HateCheck."""

from cctk.services.background.jobs import Claim
from cctk.services.scoring import audit


def run(claim: Claim) -> object:
    return audit.work(claim)
