"""Rank a study's unrated comments by their predicted shift."""

from cctk.services.background.jobs import Claim
from cctk.services.runs import shift_ranking


def run(claim: Claim) -> list[tuple[str, float]]:
    return shift_ranking.rank(claim)
