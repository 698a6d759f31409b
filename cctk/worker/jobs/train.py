"""Train a run's unfinished folds."""

from cctk.services.background.jobs import Claim
from cctk.services.runs import evaluation, fitting, runs


def run(claim: Claim) -> None:
    fitting.train(claim)
    # The metrics are cached on disk here, so that the server need not compute them.
    for done in evaluation.with_results([runs.of_job(claim.workspace, claim.pk)]):
        evaluation.summary(done)
