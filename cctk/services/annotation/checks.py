"""Comments with known answers: a qualification round before the work, and gold checks within it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Final

import pandas as pd

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.schemes.scheme import ARMS, Arm
from cctk.services.study import setup, studies
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint, require_unchanged
from cctk.store.annotation import check_rows, halves
from cctk.store.database import Transaction
from cctk.wording import count

PURPOSES: Final = ("gold", "qualification")
MAX_CHECKS = 1000


@dataclass(frozen=True)
class Check:
    purpose: str
    text: str
    parent: str
    title: str
    answers: Mapping[Arm, Sequence[int]]
    """The codes that count as right. An arm with none is not given this check."""
    explanations: Mapping[Arm, str] = field(default_factory=dict)
    """Shown after a qualification answer. One for each arm, so that none gives a parent away."""

    def __post_init__(self) -> None:
        if self.purpose not in PURPOSES:
            raise InputError(f'"{self.purpose}" is not a purpose. Use {" or ".join(PURPOSES)}.')
        if not self.text.strip():
            raise InputError("A check needs a text, or the comment_id of a comment to copy.")
        if not any(self.answers.values()):
            raise InputError("A check needs a right answer in at least one arm.")

    @property
    def id(self) -> str:
        shown = repr((self.text, self.parent, self.title)).encode(errors="replace")
        return f"check-{hashlib.sha256(shown).hexdigest()[:8]}"


def texts_of(study: Study, comment_id: str) -> tuple[str, str, str]:
    """A comment's text, parent and title, to make a check from. The comment itself stays."""
    with study.db.read() as tx:
        comment = studies.comment(tx, study, comment_id.strip())
    return comment["text"], comment["parent"] or "", comment["title"]


def all_checks(study: Study) -> list[Check]:
    with study.db.read() as tx:
        return _stored(tx, study.pk)


def version(study: Study) -> str:
    return fingerprint(all_checks(study))


def _stored(tx: Transaction, study_pk: int) -> list[Check]:
    found = []
    for _, grouped in groupby(check_rows.of_study(tx, study_pk), key=lambda row: row["comment_pk"]):
        first, *_ = arms = list(grouped)
        shown = first["text"], first["parent"] or "", first["title"]
        answers = {row["arm"]: row["right_codes"] for row in arms}
        explanations = {row["arm"]: row["explanation"] for row in arms}
        found.append(Check(first["purpose"], *shown, answers, explanations))
    return found


def table(study: Study) -> pd.DataFrame:
    """Each check's `id`, and then the columns of a file of checks."""
    rows = [
        (
            *(check.id, check.purpose, check.text, check.parent, check.title),
            *(" ".join(map(str, check.answers.get(arm, ()))) for arm in ARMS),
            *(check.explanations.get(arm, "") for arm in ARMS),
        )
        for check in all_checks(study)
    ]
    by_arm = [f"{column}_{arm}" for column in ("answer", "explanation") for arm in ARMS]
    return pd.DataFrame(rows, columns=["id", "purpose", "text", "parent", "title", *by_arm])


def add(
    study: Study, checks: Sequence[Check], *, may_replace: bool = True, seen: str | None = None
) -> str:
    """Add all of these or none, and say what was done. A known check gets new answers."""
    with study.db.locked(study.pk) as tx:
        stored = _stored(tx, study.pk)
        require_unchanged("The checks", seen, fingerprint(stored))
        ids = {check.id for check in checks}
        known = sorted(ids & {check.id for check in stored})
        if known and not may_replace:
            raise ConflictError(
                f"The study already has a check with these texts, {known[0]}, so nothing was "
                "added. To change its answers, remove it first or add it from a file."
            )
        add_in(tx, study.pk, checks)
        if setup.of(studies.as_stored(tx, study)).has_blocks:
            halves.assign(tx, study.pk)
    added = f"Added {count(len(ids) - len(known), 'check')}."
    replaced = [f"Replaced the answers of {count(len(known), 'check')}."] if known else []
    return " ".join([added, *replaced, *setup.design_cautions(study)])


def add_in(tx: Transaction, study_pk: int, checks: Sequence[Check]) -> None:
    stored = check_rows.of_study(tx, study_pk)
    known = {row["comment_id"]: (row["comment_pk"], row["purpose"]) for row in stored}
    if len({*known, *(check.id for check in checks)}) > MAX_CHECKS:
        raise InputError(f"A study can have {MAX_CHECKS:,} checks. Nothing was added.")
    for check in checks:
        if check.id not in known:
            shown = check.text, check.parent, check.title
            known[check.id] = check_rows.add_comment(tx, study_pk, check.id, *shown), check.purpose
        comment_pk, purpose = known[check.id]
        if purpose != check.purpose:
            raise ConflictError(
                f'"{check.text[:60]}" cannot be both a gold and a qualification check. '
                "Remove one of them. Nothing was added."
            )
        rows = [
            {"arm": arm, "purpose": purpose, "right_codes": sorted(set(codes))}
            | {"explanation": check.explanations.get(arm, "")}
            for arm, codes in check.answers.items()
            if codes
        ]
        check_rows.set_answers(tx, study_pk, comment_pk, rows)


def remove(study: Study, ids: Collection[str], *, seen: str | None = None) -> None:
    """The answers that people gave to these checks go with them."""
    with study.db.locked(study.pk) as tx:
        require_unchanged("The checks", seen, fingerprint(_stored(tx, study.pk)))
        known = {row["comment_id"] for row in check_rows.of_study(tx, study.pk)}
        for check_id in ids:
            if check_id not in known:
                raise NotFoundError(f'This study has no check "{check_id}". Nothing was removed.')
            check_rows.remove(tx, study.pk, check_id)
