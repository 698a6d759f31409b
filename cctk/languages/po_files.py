"""Reading, checking and writing gettext PO files, through Babel."""

import difflib
import gettext
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from cctk.errors import InputError

MAX_FORMS = 6
_RULE_LENGTH = 200
_IN_BRACKETS = re.compile(r"\{[^{}]*\}")
_SOUND_LINE = re.compile(r'|#.*|(msg(id|id_plural|str|str\[\d\]) +)?"([^"\\\0]|\\["\\nt])*"')
"""Babel reads a line with a missing quotation mark by dropping a letter, so it is given none."""


@dataclass(frozen=True)
class Entry:
    forms: tuple[str, ...]
    """The translation, or each of its plural forms. They are empty where there is none."""
    plural: str = ""
    """The English plural, if it has one."""
    rule: str = ""
    """For a plural, the form of each number below 200, as digits. The card's script reads it."""
    note: str = ""
    is_for_script: bool = False
    """Whether the card's script looks it up. `en.po` gives it the location `script`."""
    line: int = 0

    def form(self, n: int) -> str:
        """Past 100, languages go by the last two digits."""
        return self.forms[int(self.rule[n if n < _RULE_LENGTH else 100 + n % 100])]


@dataclass(frozen=True)
class PoFile:
    language: str
    plural_forms: str
    rule: str
    entries: Mapping[str, Entry]


class _Strict(Catalog):
    """Refuses what Babel would pass over in silence."""

    def __setitem__(self, id: Any, message: Message) -> None:
        if id and id in self:
            raise PoFileError(
                "this msgid is in the file twice", self, "", (message.lineno or 1) - 1
            )
        super().__setitem__(id, message)
        if not 1 <= self.num_plurals <= MAX_FORMS:
            raise ValueError(f"nplurals is 1 to {MAX_FORMS}")


def read(text: str, name: str, language: str) -> PoFile:
    """`language` stands in where the file's header names none."""
    lines = [line.strip() for line in text.split("\n")]
    for number, line in enumerate(lines, start=1):
        if not _SOUND_LINE.fullmatch(line):
            raise InputError(
                f"{name}, line {number}: write msgid or msgstr, then the text between straight "
                'quotation marks. One inside the text is written \\".'
            )
    declared = re.search(r'(?:"|\\n)Language: *([\w-]+)', text)
    catalog = _catalog(declared[1] if declared else language)
    try:
        PoFileParser(catalog, ignore_obsolete=True, abort_invalid=True).parse(lines)
        rule = _rule(catalog)
    except PoFileError as error:
        cause = str(error).rpartition(" on ")[0]
        if "num_plurals" in cause:
            cause = f"there are more forms than the {catalog.num_plurals} that Plural-Forms gives"
        raise InputError(f"{name}, line {error.lineno + 1}: {cause}. Correct it.") from None
    except (ValueError, ArithmeticError, SyntaxError) as error:
        raise InputError(
            f"{name}: its header is not valid ({error}). Take Language and Plural-Forms from a "
            "new template."
        ) from None
    entries = dict(_entry(message, rule, name) for message in catalog if message.id)
    named = (catalog.locale_identifier or language).lower().replace("_", "-")
    return PoFile(named, catalog.plural_forms, rule, entries)


def _catalog(language: str, plural_forms: str = "") -> Catalog:
    catalog = _Strict(language.replace("-", "_"))
    if not plural_forms and catalog.num_plurals == 3 and "1000000" in catalog.plural_expr:
        # Babel gives the Romance languages a form for whole millions, which nobody would expect.
        plural_forms = f"nplurals=2; plural=(n {'>' if _rule(catalog)[0] == '0' else '!='} 1);"
    catalog.mime_headers = [("Plural-Forms", plural_forms or catalog.plural_forms)]
    return catalog


def _rule(catalog: Catalog) -> str:
    chosen = list(map(gettext.c2py(catalog.plural_expr), range(_RULE_LENGTH)))
    if not set(chosen) <= set(range(catalog.num_plurals)):
        raise ValueError("the plural rule gives a form past nplurals")
    return "".join(map(str, chosen))


def _entry(message: Message, rule: str, name: str) -> tuple[str, Entry]:
    if isinstance(message.id, str):
        text, plural, forms, rule = message.id, "", [str(message.string)], ""
    else:
        text, plural, forms = message.id[0], message.id[1], list(message.string or ())
    if message.fuzzy and any(forms):
        raise InputError(
            f"{name}, line {message.lineno}: the translation is marked fuzzy (needs work). "
            "Check it, and take the mark off."
        )
    is_for_script = any(place == "script" for place, _ in message.locations)
    tidy, note = tuple(form.strip() for form in forms), " ".join(message.auto_comments)
    return text, Entry(tidy, plural, rule, note, is_for_script, message.lineno or 0)


def check(file: PoFile, name: str, known: Mapping[str, Entry]) -> None:
    """Refuse a translation that the card would not use, or would show with a gap."""
    for text, entry in file.entries.items():
        if any(entry.forms) and (fault := _fault(text, entry, known)):
            raise InputError(f"{name}, line {entry.line}: {fault}")


def _fault(text: str, entry: Entry, known: Mapping[str, Entry]) -> str | None:
    if text not in known:
        near = difflib.get_close_matches(text[:300], known, n=1)
        advice = f'The nearest is "{near[0]}".' if near else "Copy the msgid from the template."
        return f'the card has no string "{text[:300]}". {advice}'
    if bool(entry.plural) != bool(known[text].plural):
        has = "has plural forms" if known[text].plural else "has no plural"
        return f'"{text}" {has}. Copy its lines from the template.'
    if not all(entry.forms):
        return f'"{text}" needs all of its {len(entry.forms)} plural forms. Fill in the rest.'
    needed = set(_IN_BRACKETS.findall(text))
    for place, form in enumerate(entry.forms):
        found = set(_IN_BRACKETS.findall(form))
        if unknown := found - needed:
            allowed = f"Use {' and '.join(sorted(needed))}." if needed else "It has none."
            return f'{min(unknown)} is not a placeholder of "{text}". {allowed}'
        # A form that serves one number may say it in words, as Arabic's dual does.
        optional = {"{n}"} if entry.rule.count(str(place)) == 1 else set()
        if missing := needed - found - optional:
            return f'the translation of "{text}" lacks {min(missing)}. Put it in, untranslated.'
    return None


def write(language: str, entries: Mapping[str, Entry], comment: str, plural_forms: str) -> bytes:
    """With no `plural_forms`, it has the rule that Babel knows for the language."""
    catalog = _catalog(language, plural_forms)
    for text, entry in entries.items():
        key, forms = ((text, entry.plural), entry.forms) if entry.plural else (text, entry.forms[0])
        notes = [entry.note] if entry.note else []
        places = [("script", 0)] if entry.is_for_script else []
        catalog.add(key, forms, places, auto_comments=notes)
    # Babel's own header is full of blanks for a translator's name and address.
    header = {
        "Project-Id-Version": "CCTK",
        "Language": str(catalog.locale_identifier),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": catalog.plural_forms,
    }
    lines = [f"# {line}" for line in comment.splitlines()]
    rule = _rule(catalog)
    for form in range(catalog.num_plurals):
        numbers = [f"{n}," for n, each in enumerate(rule) if each == str(form)]
        examples = " ".join([*numbers[:3], "…" * (len(numbers) > 3)]).strip(", ")
        lines.append(f"# msgstr[{form}] is for {examples or 'large numbers'}")
    lines += ['msgid ""', 'msgstr ""', *(f'"{name}: {value}\\n"' for name, value in header.items())]
    write_po(file := io.BytesIO(), catalog, width=100, omit_header=True)
    return "\n".join([*lines, "", ""]).encode() + file.getvalue().rstrip() + b"\n"
