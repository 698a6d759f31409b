"""The two arms, and schemes: the codes of a study and what each one means.

Nothing outside a scheme may assume what a code means: 1 is unsure in `cctk`, toxic in `detoxis`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Final, Literal

from cctk.errors import InputError
from cctk.schemes import scheme_files
from cctk.validation import checked

Arm = Literal["no_context", "context"]
NO_CONTEXT: Final = "no_context"
CONTEXT: Final = "context"
ARMS: Final[tuple[Arm, Arm]] = (NO_CONTEXT, CONTEXT)
ARM_NAMES: Final[Mapping[str, str]] = {NO_CONTEXT: "No context", CONTEXT: "Context"}

Meaning = Literal["non_toxic", "unsure", "toxic"]
MEANINGS: Final[tuple[Meaning, ...]] = ("non_toxic", "unsure", "toxic")

DEFAULT_SCHEME: Final = "cctk"


def other_arm(arm: str) -> Arm:
    return CONTEXT if arm == NO_CONTEXT else NO_CONTEXT


def parse_arm(text: str) -> Arm:
    """The arm that `text` names, in any case, with a space or hyphen for the underscore."""
    name = text.strip().lower().replace("-", "_").replace(" ", "_")
    for arm in ARMS:
        if name == arm:
            return arm
    raise InputError(f'"{text}" is not an arm. Use {NO_CONTEXT} or {CONTEXT}.')


@dataclass(frozen=True)
class Code:
    """One answer that an annotator can give."""

    code: int
    name: str
    definition: str
    meaning: Meaning
    clipped: int
    normalised: float


@dataclass(frozen=True)
class Feature:
    """A yes-or-no property that annotators mark besides the code."""

    name: str
    definition: str

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")


@dataclass(frozen=True)
class Defaults:
    """How a new study starts. Its researcher can change each of these."""

    arms: tuple[Arm, ...] = ARMS
    whole_thread: bool = False
    target: int = 5
    language: str = "en"


@dataclass(frozen=True)
class Scheme:
    """Codes in rising order, and the rule that turns a comment's ratings into its label.

    By the `mean` rule a comment is toxic when its score is strictly above 0.5. By the `median`
    rule it is toxic when its median code (the lower, on a tie) means toxic.
    """

    name: str
    question: str
    label_rule: Literal["mean", "median"]
    codes: tuple[Code, ...]
    features: tuple[Feature, ...] = ()
    defaults: Defaults = Defaults()

    @property
    def raw_codes(self) -> tuple[int, ...]:
        return tuple(code.code for code in self.codes)

    @property
    def toxic_codes(self) -> tuple[int, ...]:
        return tuple(code.code for code in self.codes if code.meaning == "toxic")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def is_graded(self) -> bool:
        """Whether a comment's level, or its features, are findings beside its label."""
        return self.label_rule == "median" or bool(self.features)

    def code(self, raw: int) -> Code:
        return self.codes[self.raw_codes.index(raw)]

    def label_of(self, level: int) -> int:
        """1 if this code means toxic, and otherwise 0."""
        return int(self.code(level).meaning == "toxic")

    def has_scale(self, low: int, high: int, toxic_from: int | None) -> bool:
        """Whether its codes are `low` to `high` and, if `toxic_from` is given, mean the same."""
        if self.raw_codes != tuple(range(low, high + 1)):
            return False
        return toxic_from is None or all(
            code.meaning == ("toxic" if code.code >= toxic_from else "non_toxic")
            for code in self.codes
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Scheme":
        defaults = dict(stored.get("defaults", {}))
        defaults["arms"] = tuple(defaults.get("arms", ARMS))
        return cls(
            name=stored["name"],
            question=stored["question"],
            label_rule=stored["label_rule"],
            codes=tuple(Code(**code) for code in stored["codes"]),
            features=tuple(Feature(**feature) for feature in stored.get("features", ())),
            defaults=Defaults(**defaults),
        )


def load_scheme(source: str | Path = DEFAULT_SCHEME) -> Scheme:
    """A built-in scheme by its name, or a researcher's own from its TOML file."""
    return checked_scheme(*scheme_files.read(source))


def checked_scheme(values: Any, place: str) -> Scheme:
    """From what a scheme's file would hold. `place` says where that came from, in errors."""
    from cctk.schemes.scheme_rules import SchemeFile  # Only now, since it loads pydantic.

    return Scheme.from_json(checked(SchemeFile, values, place).model_dump())


def scale_scheme(
    low: int, high: int, toxic_from: int, names: Mapping[int, str] | None = None
) -> Scheme:
    """The codes `low` to `high`, evenly spaced and unclipped, under the median rule.

    >>> [code.normalised for code in scale_scheme(1, 5, toxic_from=3).codes]
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    if not 2 <= high - low + 1 <= scheme_files.MAX_CODES or max(-low, high) > scheme_files.MAX_CODE:
        raise InputError(
            f"A scale rises through 2 to {scheme_files.MAX_CODES} whole numbers, none beyond "
            f"±{scheme_files.MAX_CODE}, and {low} to {high} does not. Group its values into fewer "
            "(--recode FROM=TO)."
        )
    if not low < toxic_from <= high:
        raise InputError(
            f"On a scale from {low} to {high}, toxic can start at {low + 1} to {high}, not at "
            f"{toxic_from} (--toxic-from)."
        )
    names = {low: "least toxic", high: "most toxic", **(names or {})}
    codes = [
        {
            "code": code,
            "name": names.get(code, f"level {code}".replace("-", "minus ")),
            "definition": f"Counts as {'toxic' if code >= toxic_from else 'not toxic'}.",
            "meaning": "toxic" if code >= toxic_from else "non_toxic",
        }
        for code in range(low, high + 1)
    ]
    values = {
        "name": f"{low} to {high}, toxic from {toxic_from}",
        "question": "How toxic is this comment?",
        "label_rule": "median",
        "codes": codes,
    }
    return checked_scheme(values, "The scale")
