"""Simple Markdown in a consent text or guidelines, as HTML for the card.

Only the rules named here are on, so HTML, links and images stay as typed and nothing is loaded.
"""

from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

_RULES = ["heading", "lheading", "list", "blockquote", "hr", "table", "emphasis", "backticks"]
_MARKDOWN = MarkdownIt("zero", {"maxNesting": 100}).enable(_RULES)
_PLAIN_TOKENS = {"paragraph_open", "paragraph_close", "inline", "text"}
_CARD_HEADING_LEVELS = 2


@lru_cache(maxsize=32)
def as_html(text: str) -> str | None:
    """None for a text with no formatting, which is shown with its own spacing."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _CARD_HEADING_LEVELS, 6)}"
        elif token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)  # The numbers may be codes: never renumber them.
        elif token.children:
            _keep_stars_in_words(token.children)
    kinds = {each.type for token in tokens for each in [token, *(token.children or [])]}
    if kinds <= _PLAIN_TOKENS:
        return None
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _keep_stars_in_words(tokens: list[Token]) -> None:
    """Guidelines quote words such as f**k and s**t, which Markdown would join in bold."""
    texts = ["", *(token.content for token in tokens), ""]
    opened = []
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(at)
        elif token.nesting < 0:
            start = opened.pop()
            before, after = texts[start][-1:], texts[at + 2][:1]
            if _is_in_word(before) or _is_in_word(after):
                for place in (start, at):
                    tokens[place] = Token("text", "", 0, content=tokens[place].markup)


def _is_in_word(character: str) -> bool:
    """A digit, or a letter with case. Scripts such as Chinese put no spaces around emphasis."""
    return character.isdigit() or character.islower() or character.isupper()
