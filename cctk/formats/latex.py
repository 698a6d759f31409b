"""Any text as LaTeX that shows it, and what pdflatex needs for letters that its fonts lack."""

import re
import unicodedata

from anyascii import anyascii

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, the previous row's \\ would take these as its own arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": "$-$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "⚑": r"$\dagger$",
}
_SYMBOLS = {"α": r"$\alpha$", "ε": r"$\varepsilon$", "κ": r"$\kappa$", "Δ": r"$\Delta$"}
"""Where they stand alone. In a Greek word they are letters like the rest."""
_TO_ESCAPE = re.compile(
    rf"([{re.escape(''.join(_SPECIAL))}]"
    rf"|(?<![^\W\d_])[{''.join(_SYMBOLS)}](?![^\W\d_])"
    r"|-(?=-)|'(?=')|[!?`](?=`))"  # These would join the next character.
)
_IN_THE_FONT = "ßæœøłÆŒØŁı¡¿–—‘’“”…"
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc", strict=True)
)  # fmt: skip


def escape(text: str) -> str:
    r"""For one line. Other letters than English ones stay as they are.

    >>> print(escape("50% of α_1 --x"))
    50\% of $\alpha$\_1 -{}-x
    """

    def escaped(found: re.Match[str]) -> str:
        return (_SPECIAL | _SYMBOLS).get(found[0], f"{found[0]}{{}}")

    return _TO_ESCAPE.sub(escaped, printable(text))


def printable(text: str) -> str:
    """Composed, with a space for each control character and each other kind of space."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", text))


def spelled(text: str) -> str:
    """As pdflatex shows it, given `declarations`: what its fonts lack is in Latin letters.

    >>> spelled("α of “Токсично” in Málaga")
    'α of “Toksichno” in Málaga'
    """
    pieces = _TO_ESCAPE.split(printable(text))
    pieces[::2] = ["".join(_spelling(c) if is_lacking(c) else c for c in of) for of in pieces[::2]]
    return "".join(pieces)


def is_lacking(character: str) -> bool:
    """Whether Computer Modern has no way to set it."""
    return not (character.isascii() or character in _IN_THE_FONT or _accented(character))


def declarations(latex: str) -> list[str]:
    r"""A line of preamble for each character that pdflatex may not know.

    One that its fonts lack becomes `\cctkspell{UTF-16}{spelling}`.
    """
    lines = []
    for character in sorted(set(latex) - set(_IN_THE_FONT)):
        if not character.isascii():
            original = character.encode("utf-16-be").hex().upper()
            spelling = rf"\cctkspell{{{original}}}{{{escape(_spelling(character))}}}"
            shown = _accented(character) or spelling
            lines.append(rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{{shown}}}")
    return lines


def _accented(character: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS):
        return ""
    is_above = unicodedata.combining(marks[0]) == 230
    letter = rf"\{letter}" if letter in "ij" and is_above else letter  # Without its dot.
    return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"


def _spelling(character: str) -> str:
    """Marks and signs of direction have none. Any other that has none gives its number."""
    has_no_sound = unicodedata.category(character)[0] in "LM" or not character.isprintable()
    return anyascii(character) or ("" if has_no_sound else f"U+{ord(character):04X}")
