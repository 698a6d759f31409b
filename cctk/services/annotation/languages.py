"""The language of a study's card, and the researcher's own file of strings for it.

It is English until someone chooses another, whatever the language of the comments.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final

from cctk.errors import InputError
from cctk.languages import catalogue
from cctk.languages.catalogue import BUILT_IN, ENGLISH, UNCHECKED, Catalogue, base_of
from cctk.services.annotation import documents
from cctk.services.study import setup, studies
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.store import study_rows
from cctk.store.database import Transaction
from cctk.wording import count

SECTION: Final = "card"
MAX_BYTES: Final = 200_000


@dataclass(frozen=True)
class Choice:
    """What the study's section holds."""

    language: str = ENGLISH
    file: str = ""
    file_language: str = ""
    """The file is kept while the card speaks another language, and not used."""

    @property
    def file_in_use(self) -> str:
        return self.file if base_of(self.file_language) == base_of(self.language) else ""

    @property
    def has_strings(self) -> bool:
        return base_of(self.language) in BUILT_IN or bool(self.file_in_use)

    @property
    def words(self) -> Catalogue:
        return catalogue.load(self.language, self.file_in_use)


def choice_in(settings: Mapping[str, Any]) -> Choice:
    return Choice(**settings.get(SECTION, {}))


def of(study: Study) -> Catalogue:
    """The strings of the study's card. Each catalogue is parsed once in a process."""
    return choice_in(study.settings).words


def check_stored(settings: Mapping[str, Any]) -> None:
    """Raise unless a card could speak by these settings, which may come from anyone's archive."""
    catalogue.parse_code(choice_in(settings).words.language)


def choose(study: Study, language: str, *, seen: str | None = None) -> Study:
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        require_unchanged("The card's language", seen, of(study).language)
        return _store(tx, study, checked(study, language))


def checked(study: Study, language: str) -> Choice:
    choice = replace(choice_in(study.settings), language=catalogue.parse_code(language))
    if not choice.has_strings:
        raise InputError(
            f'The card has no strings in "{choice.language}". Choose one of {", ".join(BUILT_IN)}, '
            "or add the language with a file of strings (cctk card-strings)."
        )
    return choice


def use_file(study: Study, path: Path, *, seen: Choice | None = None) -> Study:
    """It replaces any earlier file. The card then speaks the language that its header names."""
    from cctk.languages import po_files

    text = _text_of(path)
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        before = choice_in(study.settings)
        require_unchanged("The card's language or file", seen, before)
        file = po_files.read(text, path.name, before.language)
        po_files.check(file, path.name, _listed(study))
        if not any(all(entry.forms) for entry in file.entries.values()):
            raise InputError(f"{path.name} has no translation. Fill in at least one msgstr.")
        language = catalogue.parse_code(file.language)
        return _store(tx, study, Choice(language, text, language))


def remove_file(study: Study, *, seen: Choice | None = None) -> Study:
    """A card whose language only the file gave goes back to English."""
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        before = choice_in(study.settings)
        require_unchanged("The card's language or file", seen, before)
        if not before.file:
            raise InputError("The study has no file of strings to remove.")
        after = Choice(before.language)
        return _store(tx, study, after if after.has_strings else Choice())


def template(study: Study, language: str = "") -> bytes:
    """A PO file of every string, with the translations that the card would use now."""
    from cctk.languages import po_files

    choice = choice_in(study.settings)
    choice = replace(choice, language=catalogue.parse_code(language or choice.language))
    base, known = base_of(choice.language), choice.words.entries
    source = catalogue.shipped(base) if base in BUILT_IN else None
    if choice.file_in_use:
        source = po_files.read(choice.file, "The study's strings", choice.language)
    entries = {}
    for text, entry in _listed(study).items():
        is_usable = text in known and source and known[text].rule in ("", source.rule)
        forms = known[text].forms if is_usable else ("",)
        entries[text] = replace(entry, forms=forms, is_for_script=False)
    comment = (
        "The strings of CCTK's card. Write each translation after msgstr, and keep names in\n"
        "curly brackets as they are. An empty or missing one is left as CCTK has it.\n"
    )
    if base in BUILT_IN and base != ENGLISH:
        comment += UNCHECKED
    return po_files.write(choice.language, entries, comment, source.plural_forms if source else "")


def summary(study: Study) -> str:
    choice, words = choice_in(study.settings), of(study)
    said = f"The card speaks {name_of(choice.language)}."
    if choice.file_in_use:
        usual = catalogue.load(choice.language).entries
        own = [t for t, e in words.entries.items() if t not in usual or usual[t].forms != e.forms]
        said += f" Your file changes {count(len(own), 'string')}."
    elif choice.file:
        said += f" Your file is in {name_of(choice.file_language)}, so it is not in use."
    return said


def cautions(study: Study) -> list[str]:
    """What an annotator may not be able to read, and what nobody has checked."""
    words = of(study)
    base, comments = base_of(words.language), base_of(study.language)
    if base == ENGLISH:
        if comments == ENGLISH:
            return []
        return [f"The comments are in {name_of(comments)}, and the card is in English."]
    said = [UNCHECKED] if base in BUILT_IN else []
    ours = catalogue.shipped(ENGLISH).entries
    if missing := ours.keys() - words.entries.keys():
        said.append(f"The card shows {count(len(missing), 'string')} in English, untranslated.")
    is_own = {
        "consent text": documents.current(study, "consent").text
        != documents.built_in("consent", words),
        "guidelines": documents.current(study, "guidelines").text
        != documents.built_in("guidelines", words),
        "content warning": setup.of(study).warning != setup.Setup.warning,
        "scheme": any(text not in ours and words.term(text) == text for text in _terms(study)),
    }
    if own := [name for name, is_so in is_own.items() if is_so]:
        said.append(f"Your own words are shown as you wrote them: {', '.join(own)}.")
    return said


def name_of(language: str) -> str:
    from babel import Locale

    base = base_of(language)
    name = BUILT_IN.get(base) or Locale(ENGLISH).languages.get(base)
    if not name:
        return f'"{language}"'
    return name if base == language else f"{name} ({language})"


def _store(tx: Transaction, study: Study, choice: Choice) -> Study:
    documents.translate(tx, study, of(study), choice.words)
    settings = {**study.settings, SECTION: vars(choice)}
    study_rows.change(tx, study.pk, settings=settings)
    return replace(study, settings=settings)


def _terms(study: Study) -> list[str]:
    scheme = study.scheme
    codes = [text for code in scheme.codes for text in (code.name, code.definition)]
    features = [text for each in scheme.features for text in (each.title, each.definition)]
    return [scheme.question, *codes, *features]


def _listed(study: Study) -> dict[str, Any]:
    """The strings that a file may translate: the card's, and those of the study's scheme."""
    from cctk.languages.po_files import Entry

    listed = dict(catalogue.shipped(ENGLISH).entries)
    own = Entry(("",), note="Of this study's scheme.")
    return listed | {text: own for text in _terms(study) if text not in listed}


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES:,} bytes. Start from the template.")
    try:
        is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as a UTF-8 .po file.") from None
