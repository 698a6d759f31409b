"""The card's strings in one language. Each is looked up by its English, as in gettext."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Final

from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.languages.po_files import Entry, PoFile

ENGLISH: Final = "en"
BUILT_IN: Final = {
    ENGLISH: "English",
    "es": "Spanish",
    "pt": "Portuguese",
    "fr": "French",
    "de": "German",
    "el": "Greek",
    "ar": "Arabic",
}
UNCHECKED: Final = (
    "CCTK's translations are model-translated. Have a speaker check them before people take part."
)

_CODE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?")
"""A language, then perhaps a script and a region. Browsers refuse some other tags."""
_LEVEL = re.compile(r"level ((minus )?\d+)")
"""How `scale_scheme` names its codes."""
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def translatable(text: str) -> str:
    """Marks a string for the catalogues where it is written, to be looked up later."""
    return text


@dataclass(frozen=True, eq=False)
class Catalogue:
    language: str = ENGLISH
    entries: Mapping[str, "Entry"] = field(default_factory=dict)

    def say(self, text: str, **values: object) -> str:
        """A text that the catalogue lacks, such as a researcher's own, comes back as it is."""
        entry = self.entries.get(text)
        return _filled(entry.forms[0] if entry and not entry.rule else text, values)

    def count(self, one: str, many: str, n: int, **values: object) -> str:
        """The form that goes with `n`, which takes the place of {n}."""
        entry = self.entries.get(one)
        english = one if n == 1 else many
        return _filled(entry.form(n) if entry and entry.rule else english, values | {"n": n})

    def lacks(self, text: str) -> bool:
        """Whether it would show in English on a card that is not."""
        return base_of(self.language) != ENGLISH and text not in self.entries

    def term(self, text: str) -> str:
        """A text that a researcher may have written, such as the name of a code."""
        if self.entries and _is_for_script(text):
            return text  # A code named "OK" is not the button of that name.
        level = _LEVEL.fullmatch(text)
        if level and text not in self.entries and "level {n}" in self.entries:
            return self.say("level {n}", n=level[1].replace("minus ", "−"))
        return self.say(text)

    @cached_property
    def direction(self) -> str:
        """That of most of its letters, so that a new language need not declare one."""
        letters = "".join(entry.forms[0] for entry in self.entries.values())
        kinds = Counter(map(unicodedata.bidirectional, letters))
        return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"

    @cached_property
    def for_script(self) -> str:
        """JSON that every annotator receives, so it has only what `en.po` puts under `script`."""
        sent = {
            text: {"forms": entry.forms, "rule": entry.rule} if entry.rule else entry.forms[0]
            for text, entry in self.entries.items()
            if _is_for_script(text)
        }
        return json.dumps(sent, ensure_ascii=False).replace("<", "\\u003c")


@lru_cache(maxsize=64)
def load(language: str, own_file: str = "") -> Catalogue:
    """What CCTK ships for the language, if anything, under the text of a researcher's file."""
    base = base_of(language)
    files = [shipped(base)] if base in BUILT_IN and base != ENGLISH else []
    if own_file:
        from cctk.languages import po_files

        files.append(po_files.read(own_file, "The study's strings", language))
    entries = {text: e for file in files for text, e in file.entries.items() if all(e.forms)}
    return Catalogue(language, entries)


@cache
def shipped(language: str) -> "PoFile":
    from cctk.languages import po_files  # Only now: an English card needs no Babel.

    path = Path(__file__).with_name(f"{language}.po")
    return po_files.read(path.read_text("utf-8"), path.name, language)


def preferred(accept_language: str) -> Catalogue:
    """For someone whose study is not known: the first of their browser's languages that we have."""
    wanted = (base_of(each.partition(";")[0].strip()) for each in accept_language.split(","))
    return load(next((each for each in wanted if each in BUILT_IN), ENGLISH))


def parse_code(text: str) -> str:
    code = text.strip().lower().replace("_", "-")
    if not _CODE.fullmatch(code):
        raise InputError(f'"{text}" is not a language code. Use one such as en, es or pt-br.')
    return code


def base_of(language: str) -> str:
    return language.lower().partition("-")[0]


def _is_for_script(text: str) -> bool:
    entry = shipped(ENGLISH).entries.get(text)
    return bool(entry and entry.is_for_script)


def _filled(text: str, values: Mapping[str, object]) -> str:
    if not values:
        return text
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
