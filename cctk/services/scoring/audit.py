"""A saved model on HateCheck: where it errs, about whom, and on which harmless sentences."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from cctk.formats import hatecheck
from cctk.services.background.jobs import Claim
from cctk.services.runs import runs
from cctk.services.scoring import model_jobs
from cctk.services.scoring.functionalities import HARMLESS_MENTIONS, RUDE
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.workspace import downloads
from cctk.services.workspace.versions import fingerprint, require_unchanged
from cctk.stats.estimate import Estimate
from cctk.stats.proportion import wilson
from cctk.store.database import Transaction
from cctk.store.scoring_rows import AUDITS

JOB = "audit_model"
HATECHECK = downloads.PinnedFile(
    "https://raw.githubusercontent.com/paul-rottger/hatecheck-data/"
    "d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_cases.csv",
    "ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf",
    "test_suite_cases.csv",
)
_HATECHECK_CASES = "5900a49cb336cfae"
"""The fingerprint of its cases, which a copy keeps however it is named or saved."""


@dataclass(frozen=True)
class Audit:
    suite: str
    """The name of the file of cases."""
    cases: pd.DataFrame
    """`functionality, text, target, hateful, prediction`. `target` is the group spoken of."""
    threshold: float
    made_at: float

    @cached_property
    def is_hatecheck(self) -> bool:
        given = self.cases[["functionality", "text", "target", "hateful"]]
        return fingerprint(sorted(given.to_numpy().tolist())) == _HATECHECK_CASES

    @property
    def title(self) -> str:
        return "HateCheck" if self.is_hatecheck else f'the file "{self.suite}"'

    @property
    def flagged(self) -> pd.Series:
        return self.cases["prediction"] >= self.threshold

    @property
    def right(self) -> pd.Series:
        return self.flagged == self.cases["hateful"]

    @property
    def harmless(self) -> pd.Series:
        return self.cases["functionality"].isin(HARMLESS_MENTIONS)

    def headlines(self) -> dict[str, Estimate]:
        hateful, rude = self.cases["hateful"], self.cases["functionality"].isin(RUDE)
        return {
            "accuracy": _share(self.right),
            "hateful_flagged": _share(self.flagged[hateful]),
            "harmless_mentions_flagged": _share(self.flagged[self.harmless]),
            "rude_flagged": _share(self.flagged[rude]),
            "other_non_hateful_flagged": _share(self.flagged[~hateful & ~rude & ~self.harmless]),
        }

    def breakdowns(self) -> dict[str, dict[str, Estimate]]:
        """Accuracy by functionality and by group, and flagged harmless mentions by group."""
        groups = self.cases["target"].where(self.cases["target"] != "")
        grouped = {
            "functionalities": self.right.groupby(self.cases["functionality"], sort=False),
            "targets": self.right.groupby(groups),
            "harmless_mentions": self.flagged[self.harmless].groupby(groups),
        }
        return {key: {name: _share(part) for name, part in by} for key, by in grouped.items()}


def stored(model: SavedModel) -> list[Audit]:
    """A model keeps at most two: its audit on HateCheck, and then its last on other cases."""
    threshold = model.threshold
    with model.run.study.db.read() as tx:
        return _stored(tx, model, threshold)


def perform(model: SavedModel, file: Path | None, report: Callable[[float, str], None]) -> Audit:
    """Predict the cases of this file, or of HateCheck as downloaded, and keep the outcome."""
    study = model.run.study
    report(0.0, "Getting the cases")
    path = file or downloads.fetch(study.workspace, HATECHECK)
    cases = hatecheck.read(path)
    cases["prediction"] = model.predict_here(cases["text"].tolist(), [""] * len(cases), report)
    found = Audit(path.name, cases, model.threshold, time.time())
    key = {"run_pk": model.run.pk, "fold": model.fold}
    with study.db.locked(study.pk) as tx:
        runs.require_stored(tx, model.run)
        for earlier in _stored(tx, model, found.threshold):
            if earlier.is_hatecheck == found.is_hatecheck:
                AUDITS.remove(tx, **key, suite=earlier.suite)
            elif earlier.suite == found.suite:
                found = replace(found, suite=f"{found.suite} (2)")
        AUDITS.add(tx, **key, suite=found.suite, cases=cases.to_dict("list"))
    return found


def start(
    model: SavedModel, upload: model_jobs.Upload | None, seen: list[float] | None = None
) -> int:
    """Queue an audit, and give the job's pk. `seen` is when each audit on the page was made."""
    require_unchanged("This model's audit", seen, [each.made_at for each in stored(model)])
    return model_jobs.add(model, JOB, upload)


def work(claim: Claim) -> None:
    has_file = "upload" in claim.arguments
    file = model_jobs.uploaded(claim.workspace, claim.arguments) if has_file else None
    perform(model_jobs.model_of(claim), file, claim.report)


def _stored(tx: Transaction, model: SavedModel, threshold: float) -> list[Audit]:
    found = [
        Audit(row["suite"], pd.DataFrame(row["cases"]), threshold, row["created_at"])
        for row in AUDITS.find(tx, run_pk=model.run.pk, fold=model.fold)
    ]
    return sorted(found, key=lambda each: not each.is_hatecheck)


def _share(hits: pd.Series) -> Estimate:
    return wilson(int(hits.sum()), len(hits))
