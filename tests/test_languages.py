"""The catalogues are whole, and a researcher's file is read strictly."""

import re

import pytest

from cctk.languages import catalogue, po_files
from cctk.languages.catalogue import BUILT_IN, ENGLISH, load, shipped
from cctk.schemes import scheme_files
from cctk.schemes.scheme import load_scheme, scale_scheme
from cctk.settings import PACKAGE
from tests import catalogues

TRANSLATED = [code for code in BUILT_IN if code != ENGLISH]
UPDATE = "Run python -m tests.catalogues, and translate what it adds."


def test_english_lists_what_the_code_asks_for():
    listed = {text: (e.plural, e.is_for_script) for text, e in shipped(ENGLISH).entries.items()}
    assert listed == catalogues.used(), UPDATE


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_catalogue_lacks_a_string(language):
    assert load(language).entries.keys() == shipped(ENGLISH).entries.keys(), UPDATE
    po_files.check(shipped(language), language, shipped(ENGLISH).entries)
    assert catalogue.UNCHECKED in (PACKAGE / "languages" / f"{language}.po").read_text("utf-8")
    assert load(language).direction == ("rtl" if language == "ar" else "ltr")


def test_the_script_shows_no_sentence_past_the_catalogue():
    """What reads like prose, a capital and then small letters, is an argument of `t` or `tn`."""
    not_shown = {"Enter", "No acknowledgement"}
    strings = {each for text, (plural, _) in catalogues.used().items() for each in (text, plural)}
    for path in (PACKAGE / "ui" / "card").glob("*.js"):
        code = re.sub(r"/\*\*.*?\*/|// [^\n]*", "", path.read_text("utf-8"), flags=re.DOTALL)
        found = re.findall(r"""(?<![\w}])["`]([A-Z][a-z]+(?:[ .,:?…][^"`]*)?)["`]""", code)
        assert set(found) - not_shown <= strings, path.name


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_schemes_names_are_translated_and_stay_distinct(language):
    for scheme in [*map(load_scheme, scheme_files.BUILT_IN), scale_scheme(-2, 2, 1)]:
        names = [code.name for code in scheme.codes] + [each.title for each in scheme.features]
        assert len({load(language).term(name) for name in names}) == len(names)
    assert re.fullmatch(r"\w+ −1", load(language).term("level minus 1"))
    assert load(language).term("Keep") == "Keep"  # A researcher's code, and not our button.


def test_arabic_has_six_plural_forms():
    words = load("ar")
    said = [words.count("{n} hour", "{n} hours", n) for n in (1, 2, 3, 11, 103, 1203, 1211)]
    assert said == [
        "ساعة واحدة", "ساعتين", "3 ساعات", "11 ساعة", "103 ساعات", "1203 ساعات", "1211 ساعة"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("language", "rule"),
    [("pl", "201112"), ("it", "101111"), ("zh-hant", "000000"), ("qqq", "101111")],
)
def test_a_new_language_gets_its_own_plural_rule(language, rule):
    content = po_files.write(language, shipped(ENGLISH).entries, "", "")
    file = po_files.read(content.decode(), "new.po", ENGLISH)
    assert (file.language, file.rule[:6]) == (language, rule)


@pytest.mark.parametrize(
    ("header", "language"),
    [("pt-BR,pt;q=0.9,en;q=0.8", "pt"), ("nl, de;q=0.7", "de"), ("*", "en"), ("", "en")],
)
def test_a_browser_gets_the_first_of_its_languages_that_there_is(header, language):
    assert catalogue.preferred(header).language == language
