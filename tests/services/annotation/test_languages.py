"""A study's card language, and its own file of strings."""

import pytest

from cctk.errors import ConflictError, InputError
from cctk.services.annotation import documents, languages
from tests.factories import make_study

HEADER = 'msgid ""\nmsgstr "Language: {}\\n"\n\n'
AGREE = 'msgid "I agree"\nmsgstr "Vale"\n'
HOURS = 'msgid "{n} hour"\nmsgid_plural "{n} hours"\n'


@pytest.fixture
def study(workspace):
    return languages.choose(make_study(workspace, texts=["uno", "dos"]), "es")


@pytest.fixture
def use(study, tmp_path):
    def use_text(text, encoding="utf-8"):
        (tmp_path / "own.po").write_bytes(text.encode(encoding))
        return languages.use_file(study, tmp_path / "own.po")

    return use_text


def test_built_in_texts_follow_the_language_and_a_researchers_own_stay(study):
    assert documents.current(study, "consent").text.startswith("Leerá comentarios")
    documents.save(study, {"guidelines": "Las mías."})
    for _ in range(2):
        study = languages.choose(study, "DE")
    assert [each.text[:9] for each in documents.history(study, "consent")] == [
        "Leerá com",
        "Sie lesen",
    ]
    assert documents.current(study, "guidelines").text == "Las mías."
    assert languages.cautions(study)[1:] == [
        "Your own words are shown as you wrote them: guidelines."
    ]
    with pytest.raises(ConflictError):
        languages.choose(study, "fr", seen="es")
    with pytest.raises(InputError, match='no strings in "it"'):
        languages.choose(study, "it")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_overrides_only_its_strings_and_only_in_its_language(use, encoding):
    study = use(AGREE.replace("\n", "\r\n"), encoding)
    assert [languages.of(study).say(each) for each in ("I agree", "Back")] == ["Vale", "Volver"]
    assert languages.summary(study) == "The card speaks Spanish. Your file changes 1 string."
    assert languages.of(languages.choose(study, "fr")).say("I agree") == "J’accepte"
    assert languages.of(languages.choose(study, "es-MX")).say("I agree") == "Vale"
    assert languages.of(languages.remove_file(study)).say("I agree") == "Acepto"


def test_a_template_comes_back_unchanged(study, use):
    study = use(languages.template(study, "ar").decode())
    assert languages.summary(study) == "The card speaks Arabic. Your file changes 0 strings."


def test_a_file_adds_a_language(study, use):
    empty = languages.template(study, "he").decode()
    study = use(empty.replace('"I agree"\nmsgstr ""', '"I agree"\nmsgstr "מסכים"'))
    words = languages.of(study)
    assert (words.language, words.direction, words.say("Back")) == ("he", "rtl", "Back")
    assert languages.summary(study) == "The card speaks Hebrew. Your file changes 1 string."
    [caution] = languages.cautions(study)
    assert "strings in English, untranslated" in caution
    assert documents.current(study, "consent").text.startswith("You will read")
    assert languages.of(languages.remove_file(study)).language == "en"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "I agree"\nmsgstr "Vale\n', "line 2: write msgid or msgstr"),
        ('msgid "I agree"\nmsgstr “Vale”\n', "line 2: .* straight"),
        ('msgid "I agre"\nmsgstr "Vale"\n', 'line 1: .* The nearest is "I agree"'),
        (f"{AGREE}\n{AGREE}", "line 4: this msgid is in the file twice"),
        (f"#, fuzzy\n{AGREE}", "marked fuzzy"),
        ('msgid "I agree"\n', "own.po"),
        ('msgstr "Vale"\n', "own.po"),
        ('msgid "Your note: {note}"\nmsgstr "Nota"\n', "lacks {note}"),
        ('msgid "Your note: {note}"\nmsgstr "{nota}"\n', "{nota} is not a placeholder"),
        ('msgid "{n} hour"\nmsgstr "{n} h"\n', "has plural forms"),
        (f'{HOURS}msgstr[0] "{{n}} h"\n', "needs all of its 2 plural forms"),
        (f'{HOURS}msgstr[0] "a"\nmsgstr[1] "b"\nmsgstr[5] "c"\n', "more forms than the 2"),
        ('msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n;\\n"\n', "header is not valid"),
        (HEADER.format("Italian") + AGREE, "not a language code"),
        ("", "has no translation"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(study, use, text, message):
    with pytest.raises(InputError, match=message):
        use(text)
    with pytest.raises(InputError, match="has no file"):
        languages.remove_file(study)
