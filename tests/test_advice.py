"""Messages that may reach a page keep their command-line advice in round brackets."""

import ast
import re

import pytest

from cctk.errors import for_page
from cctk.settings import app_root

ADVICE = re.compile(r"\s--[a-z]+|`cctk [a-z]+|(?:with|run):? cctk [a-z]+")
# Commands themselves, answers to programs, and what can only be done in the server's terminal.
NOT_ON_PAGES = (
    "cctk/cli/",
    "cctk/api/",
    "cctk/training/cluster.py",
    "pages/access.py",
)


def messages(node):
    """The strings under a node, less docstrings. An f-string's values are written as X."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from messages(child)


def test_no_message_gives_a_page_command_line_advice():
    root = app_root()
    files = [*root.glob("cctk/**/*.py"), *root.glob("pages/*.py")]
    found = [
        (name, message)
        for file in files
        if not (name := file.relative_to(root).as_posix()).startswith(NOT_ON_PAGES)
        for message in messages(ast.parse(file.read_text(encoding="utf-8")))
        if ADVICE.search(for_page(message))
    ]
    assert not found, "\n".join(map(str, found))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Name it (--map text=COLUMN).", "Name it."),
        ("Map it (--recode 'a (b)=1'). Try again.", "Map it. Try again."),
        ("Choose a run (cctk results STUDY).", "Choose a run."),
        ('"hi (--me)" is not a code (0, 1).', '"hi (--me)" is not a code (0, 1).'),
    ],
)
def test_a_page_drops_only_the_hint(message, shown):
    assert for_page(message) == shown
