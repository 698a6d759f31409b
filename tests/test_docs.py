"""The manual's examples work, and it names only commands, options and files that exist."""

import doctest
import importlib
import re
import shlex

import pytest
from markdown_it import MarkdownIt
from typer.core import TyperCommand

from cctk.settings import PACKAGE, app_root

README = app_root() / "README.md"
PAGES = [README, *sorted((app_root() / "docs").glob("*.md"))]
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def commands(page):
    """The arguments of each `cctk` command in the page's code blocks, also in `KEY=$(cctk ...)`."""
    blocks = "".join(token.content for token in tokens(page) if token.type == "fence")
    lines = re.findall(r"(?:^|\$ |\$\()cctk ([^&)\n]*)", blocks.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def code_spans(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [child.content for child in inline if child.type == "code_inline"]


@pytest.fixture
def parse(cli, monkeypatch):
    """Like `cli`, but stops once the arguments are parsed and converted."""
    monkeypatch.setattr(TyperCommand, "invoke", lambda _command, _context: None)
    return cli


def test_the_readmes_first_study(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = commands(README)
    assert len(steps) >= 5
    for step in steps:
        outcome = cli(*step)
        assert outcome.status == 0, outcome.err
        assert "simulated" in outcome.err
    assert "simulated" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_every_command_in_the_manual_parses(parse):
    steps = [step for page in PAGES for step in commands(page)]
    assert ["api", "add-key", "forum"] in steps
    for step in steps:
        outcome = parse(*step)
        assert outcome.status == 0, f"cctk {shlex.join(step)}: {outcome.err}"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("train cat --folds notanumber", "--folds"),
        ("train cat --no-such-option", "--no-such-option"),
        ("runs cancel seven", "RUN"),
        ("report cat", "--out"),
        ("no-such-command", "no-such-command"),
    ],
)
def test_parsing_refuses_a_wrong_command(parse, line, named):
    outcome = parse(*line.split())
    assert outcome.status == 2
    assert named in outcome.err


def test_parsing_runs_nothing(parse, tmp_path):
    assert parse("backup", tmp_path / "backup.zip").status == 0
    assert not (tmp_path / "backup.zip").exists()


def test_commands_in_the_text_have_the_options_that_it_names(cli):
    """These have placeholders, as in `cctk invite STUDY --count N`, so they cannot be parsed."""
    named = {}
    for span in (span for page in PAGES for span in code_spans(page)):
        if command := re.match(r"cctk((?: [a-z][a-z-]*)+)", span):
            named.setdefault(command[1], set()).update(re.findall(r"--[a-z-]+", span))
    assert "--count" in named[" invite"]
    for command, options in named.items():
        outcome = cli(*command.split(), "--help")
        assert outcome.status == 0, f"cctk{command}: {outcome.err}"
        assert options <= set(re.findall(r"--[a-z-]+", outcome.out)), f"cctk{command}"


def test_the_manuals_python_examples():
    results = [doctest.testfile(str(p), module_relative=False, encoding="utf-8") for p in PAGES]
    assert any(result.attempted for result in results)
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
def test_the_examples_in_docstrings(name):
    result = doctest.testmod(importlib.import_module(name))
    assert result.attempted
    assert not result.failed


@each_page
def test_source_files_exist(page):
    """A path is from the repository or from `cctk/`. One with capitals is a pattern."""
    for span in code_spans(page):
        if re.fullmatch(r"[a-z_/]+/[a-z_]+\.(py|js)", span):
            assert (app_root() / span).exists() or (PACKAGE / span).exists(), span


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{path}#{anchor}"
