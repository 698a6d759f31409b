"""What a scheme's file may hold. A scheme that is stored is not checked again."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS, MEANINGS, Arm, Defaults, Meaning
from cctk.schemes.scheme_files import MAX_CODE, MAX_CODES, MAX_FEATURES, MAX_TARGET, parse_language

_EXPORT_COLUMNS = (
    "id comment_id text comment parent parent_id title arm annotator code rating label level "
    "toxicity toxicity_level score n source rating_source switch shift"
)


def _one_line(longest: int) -> AfterValidator:
    def tidy(text: str, info: ValidationInfo) -> str:
        text = unicodedata.normalize("NFC", " ".join(text.split()))
        if not 0 < len(text) <= longest or any(unicodedata.category(c) == "Cc" for c in text):
            raise ValueError(
                f'"{info.field_name}" must be 1 to {longest:,} characters of plain text.'
            )
        return text

    return AfterValidator(tidy)


def _as_identifier(given: Any) -> Any:
    """So that `Non-toxic` is `non_toxic`."""
    return re.sub(r"[ -]", "_", given.strip().lower()) if isinstance(given, str) else given


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", str_strip_whitespace=True)


class _Code(_Table):
    code: int = Field(ge=-MAX_CODE, le=MAX_CODE)
    name: Annotated[str, _one_line(80)]
    definition: Annotated[str, _one_line(2_000)]
    meaning: Annotated[Meaning, BeforeValidator(_as_identifier)]
    # Where the file leaves these two out, `SchemeFile` fills them in.
    clipped: int = Field(default=0, ge=-MAX_CODE, le=MAX_CODE)
    normalised: float = Field(default=0, ge=0, le=1)


class _Feature(_Table):
    name: Annotated[str, _one_line(80)]
    definition: Annotated[str, _one_line(2_000)]

    @model_validator(mode="after")
    def _can_head_a_column(self) -> Self:
        if _plain(self.name) in map(_plain, _EXPORT_COLUMNS.split()):
            raise ValueError(f'"{self.name}" is the name of a column in exports. Choose another.')
        if "," in self.name:
            raise ValueError("a feature's name cannot hold a comma, which separates them.")
        return self


class _Defaults(_Table):
    arms: list[Arm] = list(Defaults.arms)
    whole_thread: bool = Defaults.whole_thread
    target: int = Field(default=Defaults.target, ge=1, le=MAX_TARGET)
    language: str = Defaults.language

    @model_validator(mode="after")
    def _tidy(self) -> Self:
        self.arms = [arm for arm in ARMS if arm in self.arms]
        if not self.arms:
            raise ValueError(f'"arms" must list {" or ".join(ARMS)} or both, as in ["context"].')
        try:
            self.language = parse_language(self.language)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self


class SchemeFile(_Table):
    name: Annotated[str, _one_line(80)]
    question: Annotated[str, _one_line(300)]
    label_rule: Annotated[Literal["mean", "median"], BeforeValidator(_as_identifier)]
    codes: list[_Code] = Field(min_length=2, max_length=MAX_CODES)
    features: list[_Feature] = Field(default=[], max_length=MAX_FEATURES)
    defaults: _Defaults = _Defaults()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.codes.sort(key=lambda code: code.code)
        for place, code in enumerate(self.codes):
            if "clipped" not in code.model_fields_set:
                code.clipped = code.code
            if "normalised" not in code.model_fields_set:
                by_meaning = MEANINGS.index(code.meaning) / (len(MEANINGS) - 1)
                by_place = place / (len(self.codes) - 1)
                code.normalised = by_meaning if self.label_rule == "mean" else by_place
        _require_distinct("codes", (code.name for code in self.codes))
        _require_rising(self.codes, self.label_rule)
        _require_distinct("features", (feature.name for feature in self.features))
        return self


def _require_rising(codes: list[_Code], label_rule: str) -> None:
    for lower, higher in pairwise(codes):
        if lower.code == higher.code:
            raise ValueError(f"two codes are both {lower.code}. Number them differently.")
        falls = {
            "meaning": MEANINGS.index(higher.meaning) < MEANINGS.index(lower.meaning),
            "clipped": higher.clipped < lower.clipped,
            "normalised": higher.normalised < lower.normalised,
        }
        if key := next(filter(falls.get, falls), None):
            raise ValueError(
                f'"{key}" falls from code {lower.code} to code {higher.code}. Number the codes '
                "from the least toxic to the most."
            )
    if (codes[0].meaning, codes[-1].meaning) != ("non_toxic", "toxic"):
        raise ValueError("one code must mean non_toxic, and one toxic.")
    if label_rule == "mean" and not codes[0].normalised <= 0.5 < codes[-1].normalised:
        raise ValueError('by the mean rule, "normalised" must rise from 0.5 or less to above 0.5.')


def _require_distinct(what: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (plain := _plain(name)) in seen:
            raise ValueError(
                f'the {what} "{seen[plain]}" and "{name}" are named alike. Rename one.'
            )
        seen[plain] = name


def _plain(name: str) -> str:
    """A name without case or punctuation, which the importer ignores when it matches names."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name
