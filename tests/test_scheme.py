import pytest

from cctk.errors import InputError
from cctk.schemes.scheme import Scheme, load_scheme
from tests.threads_corpus import FIVE_CODES


def test_code_1_is_unsure_in_one_built_in_scheme_and_toxic_in_the_other():
    plain, graded = load_scheme("cctk"), load_scheme("detoxis")
    assert (plain.code(1).meaning, graded.code(1).meaning) == ("unsure", "toxic")
    assert [code.clipped for code in graded.codes] == [0, 1, 2, 3]
    assert len(graded.features) == 13
    assert Scheme.from_json(graded.to_json()) == graded


def test_a_file_saved_on_windows_is_the_same_scheme(tmp_path):
    clean, saved = tmp_path / "a.toml", tmp_path / "b.toml"
    clean.write_text(FIVE_CODES, encoding="utf-8")
    saved.write_bytes(FIVE_CODES.replace("\n", "\r\n").encode("utf-8-sig"))
    scheme = load_scheme(clean)
    assert load_scheme(str(saved)) == scheme
    assert scheme.raw_codes == (-2, -1, 1, 10, 20)
    assert [code.normalised for code in scheme.codes] == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"median"', '"mode"', '"label_rule" must be mean or median'),
        ("question =", "questoin =", '"questoin" means nothing here'),
        ("code = 10", 'code = "10"', r'\[\[codes\]\] number 4: "code" must be a whole number'),
        ("code = 10", "code = 20", "two codes are both 20"),
        ("code = 10", "code = -5", '"meaning" falls from code -5 to code -2'),
        ('= "toxic"', '= "unsure"', "one code must mean non_toxic, and one toxic"),
        ('name = "sec"', 'name = "Poli"', '"poli" and "Poli" are named alike'),
        ('definition = "Amical.", ', "", '"definition" is missing'),
        ("code = 20,", "code = 20, normalised = nan,", "must be from 0 to 1"),
        ('"ironie"', '"Text"', "a column in exports"),
        ("features = [", 'defaults.arms = ["both"]\nfeatures = [', '"arms" must list'),
        ("features = [", 'defaults.language = "French"\nfeatures = [', "not a language code"),
        ("features = [", "defaults.target = 0\nfeatures = [", r"\[defaults\]: .*1 to 100, not 0"),
        ("codes = [", "codes = [3, ", "number 1: it must be a table"),
        ("codes = [", "codes = ", "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text(FIVE_CODES.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        load_scheme(path)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(InputError, match="cctk or detoxis"):
        load_scheme("detox")
