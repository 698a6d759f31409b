"""How a study is annotated: the researcher's choices, with their defaults and limits."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Final

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS, NO_CONTEXT, Arm
from cctk.schemes.scheme_files import parse_language
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.store import study_rows

SECTION: Final = "annotation"

COMPLETIONS: Final = {
    "finished": "Finished",
    "screened_out": "Screened out",
    "no_consent": "No consent",
    "no_work": "No work left",
    "stopped": "Stopped early",
    "interrupted": "Interrupted",
}
"""The ways to end that can have a Prolific completion code."""

LIMITS: Final = {
    "cap": (0, 1_000_000),
    "lease_minutes": (1, 1440),
    "seconds_per_comment": (1, 3600),
    "gold_every": (2, 1000),
    "pass_percent": (0, 100),
    "break_minutes": (0, 600),
}
MAX_WARNING_LENGTH = 2000


@dataclass(frozen=True)
class Setup:
    arms: tuple[Arm, ...] = ARMS
    whole_thread: bool = False
    """The context arm sees all of a comment's ancestors, and not only its parent."""
    cap: int = 0
    """The most comments that one person rates, gold checks included. Zero is no cap."""
    rate_parents: bool = False
    allow_comment_and_parent: bool = False
    """Someone without context may be handed both a comment and its parent."""
    lease_minutes: int = 10
    seconds_per_comment: int = 10
    """For the workload that is shown before consent."""
    gold_every: int = 10
    pass_percent: int = 70
    warning: str = (
        "Some of the comments are offensive. They may hold insults, threats, hate or sexual "
        "language. You can blur them, skip any of them, and stop whenever you like."
    )
    blur: bool = False
    break_minutes: int = 20
    """Zero is no reminder."""
    completion_codes: Mapping[str, str] = field(default_factory=dict)


def of(study: Study) -> Setup:
    usual = study.scheme.defaults
    stored: dict[str, Any] = {"arms": usual.arms, "whole_thread": usual.whole_thread}
    stored |= study.settings.get(SECTION, {})
    setup = Setup(**{f.name: stored[f.name] for f in fields(Setup) if f.name in stored})
    return replace(setup, arms=tuple(arm for arm in ARMS if arm in setup.arms))


def values(study: Study) -> dict[str, Any]:
    """All that `change` takes, by name. Each completion code stands under its way to end."""
    setup = of(study)
    codes = {way: setup.completion_codes.get(way, "") for way in COMPLETIONS}
    columns = {"target": study.target, "language": study.language}
    return asdict(setup) | {"arms": list(setup.arms)} | codes | columns


def change(study: Study, *, seen: Mapping[str, Any] | None = None, **changes: Any) -> Study:
    """Set these of `values`, and leave the rest as it is stored. If one is wrong, none is set."""
    columns: dict[str, Any] = {}
    if "language" in changes:
        columns["language"] = parse_language(changes.pop("language"))
    if "target" in changes:
        columns["target"] = studies.checked_target(changes.pop("target"))
    codes = changes.pop("completion_codes", {})
    codes = codes | {way: changes.pop(way) for way in COMPLETIONS if way in changes}
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        stored = values(study)
        for name, value in (seen or {}).items():
            require_unchanged(f'The setting "{name.replace("_", " ")}"', value, stored[name])
        codes = {**of(study).completion_codes, **codes}
        setup = _checked(replace(of(study), completion_codes=codes, **changes))
        study_rows.change(
            tx, study.pk, settings={**study.settings, SECTION: asdict(setup)}, **columns
        )
    return studies.get_by_pk(study.workspace, study.pk)


def _checked(setup: Setup) -> Setup:
    for name, (low, high) in LIMITS.items():
        if not low <= (value := getattr(setup, name)) <= high:
            words = name.replace("_", " ")
            raise InputError(f'The setting "{words}" takes {low} to {high:,}, not {value}.')
    if not setup.arms:
        raise InputError("A study needs an arm. Choose one, or both.")
    if setup.rate_parents and NO_CONTEXT not in setup.arms:
        raise InputError("Parents are rated without context. Use that arm, or do not rate them.")
    if not 0 < len(setup.warning.strip()) <= MAX_WARNING_LENGTH:
        raise InputError(f"Write a content warning of 1 to {MAX_WARNING_LENGTH:,} characters.")
    codes = {way: code.strip() for way, code in setup.completion_codes.items() if code.strip()}
    for way, code in codes.items():
        if way not in COMPLETIONS:
            raise InputError(f'"{way}" is not a way to end. Use {", ".join(COMPLETIONS)}.')
        if not re.fullmatch(r"[\w-]{1,64}", code, re.ASCII):
            raise InputError(
                f'"{code}" is not a completion code. Copy only the code from Prolific, '
                "such as C1A2B3D4."
            )
    return replace(setup, completion_codes=codes)
