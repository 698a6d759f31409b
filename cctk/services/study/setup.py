"""How a study is annotated: the researcher's choices, with their defaults and limits.

A field of `Setup` is all that a setting needs: `cctk setup` and the Set-up page are made from them.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache, partial
from typing import Any, ClassVar, Final, Literal

from cctk.errors import ConflictError, InputError
from cctk.languages.catalogue import translatable
from cctk.schemes.scheme import ARMS, NO_CONTEXT, Arm
from cctk.schemes.scheme_files import MAX_TARGET, parse_language
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.store import study_rows
from cctk.store.annotation import annotator_rows, halves
from cctk.store.database import Database, Transaction
from cctk.validation import checked
from cctk.wording import count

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

_WARNING = translatable(
    "Some of the comments are offensive. They may hold insults, threats, hate or sexual language. "
    "You can blur them, skip any of them, and stop whenever you like."
)

Design = Literal["groups", "counterbalanced"]

Tab = Literal["assignment", "checks", "wellbeing"]
"""Where on the Set-up page a setting is."""


def _setting(tab: Tab, default: Any, label: str, help_text: str, **bounds: int) -> Any:
    """`bounds` are pydantic's: `ge` and `le`, or `min_length` and `max_length`."""
    metadata = {"tab": tab, "title": label, "description": help_text, **bounds}
    return field(default=default, metadata=metadata)


_assignment = partial(_setting, "assignment")
_checks = partial(_setting, "checks")
_wellbeing = partial(_setting, "wellbeing")


@dataclass(frozen=True)
class Setup:
    """Checked when it is changed, and not when it is read, which every request of a card does."""

    __pydantic_config__: ClassVar = {"str_strip_whitespace": True}

    # A study's scheme gives it these four to begin with, in place of the defaults here.
    target: int = _assignment(
        5, "Ratings a comment, in each arm", "Ratings that complete a comment.", ge=1, le=MAX_TARGET
    )
    language: str = _assignment(
        "en",
        "Language of the comments",
        "Such as en, es or pt-br. It chooses the default encoders.",
    )
    arms: tuple[Arm, ...] = _assignment(ARMS, "Arms", "The arms that people rate in.")
    whole_thread: bool = _assignment(
        False, "The context arm sees", "The context arm can see the whole thread, or the parent."
    )

    design: Design = _assignment(  # noqa: RUF009
        "groups",
        "Design",
        "With groups, each person rates in one arm. Counterbalanced, each rates one block in each "
        "arm, so that their severity cancels. It is fixed once someone has joined.",
    )
    cap: int = _assignment(
        0,
        "Cap for one person (0 is none)",
        "The most that one person rates, gold checks included. 0 is no cap.",
        ge=0,
        le=1_000_000,
    )
    rate_parents: bool = _assignment(
        False, "Rate the parents too, without context", "Hand out each parent as a comment to rate."
    )
    allow_comment_and_parent: bool = _assignment(
        False,
        "Let someone without context get both a comment and its parent",
        "If one person may get both, it takes fewer people, but they may recall the conversation.",
    )
    lease_minutes: int = _assignment(
        10,
        "Minutes that an idle person keeps their comments",
        "After this long, an idle person's comments go to others.",
        ge=1,
        le=1440,
    )
    seconds_per_comment: int = _assignment(
        10, "Expected seconds a comment", "For the workload shown before consent.", ge=1, le=3600
    )
    gold_every: int = _checks(
        10,
        "One comment in this many is a gold check",
        "How far apart gold checks are.",
        ge=2,
        le=1000,
    )
    pass_percent: int = _checks(
        70,
        "Percent right to pass the qualification round",
        "To pass the qualification round.",
        ge=0,
        le=100,
    )
    warning: str = _wellbeing(
        _WARNING, "Content warning", "People read it before consent.", min_length=1, max_length=2000
    )
    blur: bool = _wellbeing(
        False,
        "Blur each comment until it is revealed",
        "Blur comments at first. Each annotator can switch this for themselves.",
    )
    break_minutes: int = _wellbeing(
        20,
        "Minutes between break reminders (0 is none)",
        "Between reminders. 0 is none.",
        ge=0,
        le=600,
    )
    completion_codes: Mapping[str, str] = field(default_factory=dict)
    """Prolific's code for each of `COMPLETIONS` that has one."""
    planned: Mapping[str, float] = field(default_factory=dict)
    """The shift, power and spreads of the plan that was last applied."""

    @property
    def has_blocks(self) -> bool:
        return self.design == "counterbalanced"


_NAMES: Final = frozenset(each.name for each in fields(Setup))
_STUDY_COLUMNS: Final = ("target", "language")
"""The settings that are stored as columns of the study. The rest are in its section."""


def of(study: Study) -> Setup:
    usual = study.scheme.defaults
    stored: dict[str, Any] = {"arms": usual.arms, "whole_thread": usual.whole_thread}
    stored |= study.settings.get(SECTION, {})
    stored |= {name: getattr(study, name) for name in _STUDY_COLUMNS}
    stored["arms"] = tuple(arm for arm in ARMS if arm in stored["arms"])
    return Setup(**{name: value for name, value in stored.items() if name in _NAMES})


def values(study: Study) -> dict[str, Any]:
    """All that `change` takes, by name. A completion code has the name of its way to end."""
    setup = of(study)
    codes = {way: setup.completion_codes.get(way, "") for way in COMPLETIONS}
    return asdict(setup) | {"arms": list(setup.arms)} | codes


def change(study: Study, *, seen: Mapping[str, Any] | None = None, **changes: Any) -> Study:
    """Set these of `values`, and leave the rest as it is stored. If one is wrong, none is set."""
    if "language" in changes:
        changes["language"] = parse_language(changes["language"])
    codes = changes.pop("completion_codes", {})
    codes = codes | {way: changes.pop(way) for way in COMPLETIONS if way in changes}
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        stored = values(study)
        for name, value in (seen or {}).items():
            require_unchanged(_spoken(name), value, stored[name])
        codes = {**of(study).completion_codes, **codes}
        section = asdict(_checked(replace(of(study), completion_codes=codes, **changes)))
        if section["design"] != stored["design"]:
            _require_free_design(tx, study, section["design"])
        columns = {name: section.pop(name) for name in _STUDY_COLUMNS}
        study_rows.change(tx, study.pk, settings={**study.settings, SECTION: section}, **columns)
    return studies.get_by_pk(study.workspace, study.pk)


def _require_free_design(tx: Transaction, study: Study, design: Design) -> None:
    if annotator_rows.has_enrolled(tx, study.pk):
        raise ConflictError(
            "The design cannot change, since people have joined this study. Copy the study and "
            "change the copy, or erase those people first."
        )
    if design == "counterbalanced" and (split := halves.describe(tx, study.pk)).is_lopsided:
        raise InputError(f"{_lopsided(split)} Add other threads, or keep the groups design.")


def design_cautions(study: Study) -> list[str]:
    """Where a counterbalanced study's comments or checks do not suit that design."""
    if not of(study).has_blocks:
        return []
    with study.db.read() as tx:
        version = halves.version(tx, study.pk)
    split = _split(study.db, study.pk, version)
    said = {
        f"{_lopsided(split)} Add other threads, or severity will not cancel.": split.is_lopsided,
        f"The study's own threads gave {count(split.qualifying, 'qualification check')}. Each "
        "goes only to the people who begin with its thread's half of the comments. To give "
        "everyone the same round, take them from elsewhere.": split.qualifying,
    }
    return [caution for caution, applies in said.items() if applies]


@lru_cache(maxsize=16)
def _split(db: Database, study_pk: int, version: object) -> halves.Split:
    """Kept, since Set-up asks at every click and 20,000 comments take about a second."""
    with db.read() as tx:
        return halves.describe(tx, study_pk)


def _lopsided(split: halves.Split) -> str:
    return (
        f"One thread holds {split.sizes[1]:,} of this study's {sum(split.sizes):,} comments, and "
        "a person's two blocks must come from different threads. Comments are one thread if "
        "replies link them or they have the same title, so leave out a title that names no thread."
    )


def _spoken(name: str) -> str:
    return f'The setting "{name.replace("_", " ")}"'


def _checked(setup: Setup) -> Setup:
    setup = checked(Setup, asdict(setup), name=_spoken)
    if not setup.arms:
        raise InputError("A study needs an arm. Choose one, or both.")
    if setup.rate_parents and NO_CONTEXT not in setup.arms:
        raise InputError("Parents are rated without context. Use that arm, or do not rate them.")
    if setup.has_blocks and len(setup.arms) < len(ARMS):
        raise InputError("A counterbalanced study has a block in each arm. Use both arms.")
    if setup.has_blocks and setup.cap == 1:
        raise InputError("A counterbalanced study has two blocks. Set a cap of 2 or more, or none.")
    codes = {way: code for way, code in setup.completion_codes.items() if code}
    for way, code in codes.items():
        if way not in COMPLETIONS:
            raise InputError(f'"{way}" is not a way to end. Use {", ".join(COMPLETIONS)}.')
        if not re.fullmatch(r"[\w-]{1,64}", code, re.ASCII):
            raise InputError(
                f'"{code}" is not a completion code. Copy only the code from Prolific, '
                "such as C1A2B3D4."
            )
    return replace(setup, completion_codes=codes)
