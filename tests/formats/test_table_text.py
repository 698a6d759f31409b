import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctk.formats.cells import escape_cell, escape_column, unescape_cell, unescape_column
from cctk.formats.table_text import WRITERS, to_csv, to_latex, to_markdown

TABLE = pd.DataFrame({"text": ["=1+1", "a|b\n50% <i>"], "α": [-0.25, None], "n": [100, 0]})


@settings(derandomize=True, max_examples=300)
@given(st.text("'=+-@ \t\r\na1", max_size=5))
def test_the_escape_is_exactly_reversible(text):
    assert unescape_cell(escape_cell(text)) == text
    if escape_cell(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        assert set(text[1:]) == {"1"}
        assert int(text) < 0
    column = pd.Series([text, "-5"], dtype="str")
    assert escape_column(column).tolist() == [escape_cell(text), "-5"]
    assert unescape_column(escape_column(column)).equals(column)


@pytest.mark.parametrize("text", ["-", "-1-1", "-5+A1", "-5\n=1", "-5\n", "-e5", "+1"])
def test_what_only_starts_like_a_negative_number_is_escaped(text):
    assert escape_cell(text) == escape_column(pd.Series([text], dtype="str"))[0] == f"'{text}"


def test_a_number_that_an_earlier_release_escaped_is_read_back():
    assert unescape_column(pd.Series(["'-5", "3"], dtype="str")).tolist() == ["-5", "3"]


def test_a_saved_csv_has_the_byte_order_mark():
    _, write = WRITERS["CSV"]
    assert write(TABLE).encode() == to_csv(TABLE).encode("utf-8-sig")


@pytest.mark.parametrize("text", ["plain", "'tis", "a=b", "", "-5", "-0.25", "-0,5", "-1e-05"])
def test_harmless_text_is_left_alone(text):
    assert escape_cell(text) == unescape_cell(text) == text


def test_csv_escapes_text_and_not_numbers():
    assert to_csv(TABLE) == 'text,α,n\r\n\'=1+1,-0.25,100\r\n"a|b\n50% <i>",,0\r\n'


def test_markdown_keeps_a_row_on_one_line():
    assert to_markdown(TABLE).splitlines()[2:] == [
        "| =1+1 | -0.25 | 100 |",
        r"| a\|b 50% \<i\> |  | 0 |",
    ]


def test_latex_escapes_its_own_characters():
    lines = to_latex(TABLE).splitlines()
    assert lines[0] == r"\begin{tabular}{lrr}"
    assert lines[2] == r"text & $\alpha$ & n \\"
    assert lines[5] == r"a\textbar{}b 50\% \textless{}i\textgreater{} &  & 0 \\"
