"""The kinds of job. Their names are stored with queued jobs, so they never change."""

from cctk.errors import InputError
from cctk.services.background.jobs import Claim


def run(claim: Claim) -> object:
    """Do a job's work and return its result. Only its own kind's libraries are imported."""
    match claim.kind:
        case "import_files":
            from cctk.services.transfer import import_drafts

            return import_drafts.run(claim)
        case "download_cat":
            from cctk.services.transfer import cat

            return cat.download(claim.workspace, claim.report)
        case "export_study":
            from cctk.exports import prepared

            return prepared.run(claim)
        case "mixed_model":
            from cctk.services.background import mixed_model

            return mixed_model.run(claim)
        case "measure_devices" | "prove_devices":
            from cctk.models.machine import survey

            return survey(prove=claim.kind == "prove_devices")
        case "time_runs":
            from cctk.services.runs import trials

            return trials.time_runs(claim)
        case "train":
            from cctk.services.runs import fitting

            fitting.train(claim)
            return None
        case "probe_run":
            from cctk.services.runs import probing

            probing.work(claim)
            return None
        case "rank_by_shift":
            from cctk.services.runs import shift_ranking

            return shift_ranking.rank(claim)
        case "llm_rate":
            from cctk.services.llm import rating

            rating.work(claim)
            return None
        case "score_file":
            from cctk.services.scoring import file_scoring

            return file_scoring.work(claim)
        case "audit_model":
            from cctk.services.scoring import audit

            audit.work(claim)
            return None
    raise InputError(f'This version of CCTK has no job of the kind "{claim.kind}". Upgrade it.')
