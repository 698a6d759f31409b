import re

import pytest

from cctk.services.annotation.formatting import as_html


@pytest.mark.parametrize(
    "text",
    [
        "One line\nand the next.\n\n\n    Indented &amp; C:\\*.txt",
        "Words like f**k and s**t, a*s or sh*t, f*** and *ss or b*tch",
        "2*3*4, target_person or target_group, #hashtag",
        '<img src="x"> ![x](x) [y](javascript:y) <https://example.org>',
    ],
)
def test_a_plain_text_is_left_as_it_is(text):
    assert as_html(text) is None


def test_headings_lists_and_emphasis():
    html = as_html(
        "# Rules\n- **Never** *guess* at f**k or s**t\n\n0. fine\n3. vile\n\n很**重要**的"
    )
    for part in (
        "<h3>Rules</h3>",
        "<li><strong>Never</strong> <em>guess</em> at f**k or s**t</li>",
        '<li value="3">vile</li>',
        "很<strong>重要</strong>的",
    ):
        assert part in html


def test_markup_beside_formatting_stays_text():
    html = as_html("# <script>1</script>\n\n*<img src=x>* ![x](x) [y](y)\n\n[y]: /loaded")
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "p", "em"}
    assert "![x](x) [y](y)" in html
    assert "[y]: /loaded" in html
