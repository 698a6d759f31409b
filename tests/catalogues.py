"""The strings that the code asks for. `python -m tests.catalogues` lists them in each catalogue."""

import ast
import re
from dataclasses import replace

from babel.messages.extract import extract_from_file

from cctk.languages import catalogue, po_files
from cctk.languages.po_files import Entry
from cctk.schemes.scheme import load_scheme, scale_scheme
from cctk.schemes.scheme_files import BUILT_IN
from cctk.settings import PACKAGE


def used():
    """Each string with its English plural, if any, and whether the script needs it."""
    found = {}
    for text, plural, is_sent in [*_in_script(), *_in_python(), *_in_templates(), *_in_schemes()]:
        found[text] = (plural, is_sent or found.get(text, ("", False))[1])
    return found


def _in_script():
    calls = {"t": None, "tParts": None, "tn": (1, 2)}
    options = {"parse_template_string": True, "jsx": False}
    for path in sorted((PACKAGE / "ui" / "card").glob("*.js")):
        for _, text, *_ in extract_from_file("javascript", path, calls, options=options):
            yield (text, "", True) if isinstance(text, str) else (*text[:2], True)


def _in_python():
    """A refusal reaches the card in English, so the script needs whatever is raised."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if not re.search(r"translatable\(|\.say\(|words\.count\(", text := path.read_text("utf-8")):
            continue
        nodes = list(ast.walk(ast.parse(text)))
        raised = {each for node in nodes if isinstance(node, ast.Raise) for each in ast.walk(node)}
        names = {node.id for node in raised if isinstance(node, ast.Name)}
        assigned = (node for node in nodes if isinstance(node, ast.Assign))
        raised |= {node.value for node in assigned if ast.unparse(node.targets[0]) in names}
        calls = (node for node in nodes if isinstance(node, ast.Call) and node.args)
        for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
            name, first = ast.unparse(call.func), getattr(call.args[0], "value", None)
            if name == "translatable" or (name.endswith(".say") and isinstance(first, str)):
                assert isinstance(first, str), f"{path}, line {call.lineno}: not a literal"
                yield first, "", call in raised
            elif name == "words.count":
                yield first, call.args[1].value, False


def _in_templates():
    for path in sorted((PACKAGE / "api" / "templates").glob("*.html")):
        yield from (
            (text, "", False) for text in re.findall(r'say\("(.*?)"', path.read_text("utf-8"))
        )


def _in_schemes():
    for scheme in [*map(load_scheme, BUILT_IN), scale_scheme(0, 1, 1)]:
        texts = [text for code in scheme.codes for text in (code.name, code.definition)]
        texts += [text for each in scheme.features for text in (each.title, each.definition)]
        yield from ((text, "", False) for text in [scheme.question, *texts])


def update():
    """Add new strings, untranslated, and drop unused ones. Notes are written in `en.po`."""
    strings, notes = used(), catalogue.shipped(catalogue.ENGLISH).entries
    for language, name in catalogue.BUILT_IN.items():
        file, is_source = catalogue.shipped(language), language == catalogue.ENGLISH
        entries = {
            text: replace(
                file.entries.get(text, Entry(("",))),
                plural=plural,
                is_for_script=is_sent and is_source,
                note=notes[text].note if text in notes else "",
            )
            for text, (plural, is_sent) in strings.items()
        }
        comment = f"The strings of CCTK's card, in {name}.\n"
        comment += "Each msgid is the English itself." if is_source else catalogue.UNCHECKED
        content = po_files.write(language, entries, comment, file.plural_forms)
        (PACKAGE / "languages" / f"{language}.po").write_bytes(content)


if __name__ == "__main__":
    update()
