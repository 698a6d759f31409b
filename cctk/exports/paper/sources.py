"""A draft as the files that pdflatex reads."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping

import jinja2

from cctk.charts import printed
from cctk.exports.paper import floats
from cctk.exports.paper.draft import Draft, Float
from cctk.exports.paper.topics import ARM_WORDS, Topic
from cctk.findings import methods
from cctk.findings.document import Caution, Figure, Table
from cctk.formats import latex
from cctk.settings import PACKAGE
from cctk.wording import IN_ARM, listed

TEXTS = (
    "main.tex",
    "methods.tex",
    "results.tex",
    "data-statement.tex",
    "limitations.tex",
    "references.bib",
)
"""The files that are meant to be edited. All others follow the data."""

_TEMPLATES = PACKAGE / "exports" / "paper" / "templates"
_RAW = "\0"
"""Stands on each side of LaTeX within plain text, from which `latex.printable` has taken it."""

_PHRASES = [
    # Where the findings' sentences hold a headline number. A brace is a macro, and ~ any words.
    "The study has {Comments} comment",
    "comments and {Ratings} rating",
    "In the no-context arm, ~, {RatedNoContext} comments received {RatingsNoContext} rating",
    "In the context arm, ~, {RatedContext} comments received {RatingsContext} rating",
    "In the no-context arm, ~ each) from {AnnotatorsNoContext} annotator",
    "In the context arm, ~ each) from {AnnotatorsContext} annotator",
    "Ties count as non-toxic ({TiesNoContext} without context",
    "Ties count as non-toxic (~{TiesContext} with context",
    "Without context, {ToxicNoContext} of {LabelledNoContext} ({ToxicShareNoContext})",
    "With context, {ToxicContext} of {LabelledContext} ({ToxicShareContext})",
    "mean shift in score~ is {MeanShiftStated}",
    "{Switched} of {Compared} labels switched",
    "about {NoiseFloor} ({NoiseFloorLow} to {NoiseFloorHigh}) would",
    "{Up} up and {Down} down",
    "real share is {RealShareStated}",
    "the odds ratio is {OddsRatioStated}",
    "Without context, ~ and interval α is {AlphaNoContextStated}",
    "With context, ~ and interval α is {AlphaContextStated}",
    "the difference in interval α is {AlphaDifferenceStated}",
    "{ParentFinding}",
    "{ModelsFinding}",
]


def files(draft: Draft, checksum: str) -> dict[str, bytes]:
    """By their paths in the folder."""
    data, macros = draft.material.selected.data, _macros(draft, checksum)
    works = tomllib.loads((_TEMPLATES / "references.toml").read_text(encoding="utf-8"))
    writer = _Writer(macros, {key: work.pop("cue") for key, work in works.items() if "cue" in work})
    values = {
        "compared": draft.material.selected.switches.shift.mean.n > 0,
        "has_switches": draft.material.selected.switches.compared > 0,
        "rated_arms": {
            ARM_WORDS[arm]: IN_ARM[arm].capitalize()
            for arm in draft.material.selected.agreement.rated_arms
        },
        "knows_annotators": macros["Annotators"] != "0",
        "has_runs": bool(draft.material.runs),
        "caveats": [f"{topic.key}Caveats" for topic in draft.results],
    }
    texts = {name: _template(name, values) for name in TEXTS if (_TEMPLATES / name).exists()}
    texts["methods.tex"] = "\n\n".join(_methods(draft, writer)) + "\n"
    texts["results.tex"] = "\n\n".join(_results(draft, writer)) + "\n"
    cited = set(re.findall(r"\\cite\{(\w+)\}", "".join(texts.values())))
    works = {key: work for key, work in works.items() if key in cited}
    texts["references.bib"] = "\n".join(_entry(key, work) for key, work in works.items())
    texts["bibliography.tex"] = _bibliography(works)
    texts["numbers.tex"] = "% CCTK writes this file again at each run.\n" + "".join(
        rf"\newcommand{{\cctk{name}}}{{{floats.text(text)}\xspace}}" + "\n"
        for name, text in macros.items()
    )
    pictures = {}
    notice = "The ratings are simulated." * data.study.is_sample
    for each in (each for of in draft.floats.values() for each in of):
        block, note = each.block, f"{each.block.note} {notice}".strip()
        if isinstance(block, Table):
            text = floats.table(each.name, floats.cells(block), block.title, note)
        else:
            text = floats.figure(each.name, block.title, note)
            pictures[f"{each.path}.pdf"] = printed.pdf(each.drawing)
        texts[f"{each.path}.tex"] = text
    declarations = latex.declarations("".join(texts.values()))
    texts["preamble.tex"] = _template("preamble.tex", {"declarations": declarations})
    return {name: text.encode() for name, text in texts.items()} | pictures


class _Writer:
    """Turns sentences into LaTeX that has macros for their numbers, and cites each method once."""

    def __init__(self, macros: Mapping[str, str], cues: dict[str, str]) -> None:
        self._macros, self._cues = macros, cues

    def paragraph(self, text: str) -> str:
        text = latex.printable(text)
        for phrase in _PHRASES:
            text = self._with_macros(text, phrase)
        for key, cue in list(self._cues.items()):
            if found := re.search(cue, text):
                text = rf"{text[: found.end()]}{_RAW}~\cite{{{key}}}{_RAW}{text[found.end() :]}"
                del self._cues[key]
        pieces = text.split(_RAW)
        pieces[::2] = map(floats.text, pieces[::2])
        return re.sub(r"(?<=[a-z)]\.) (?=[A-Z])", "\n", "".join(pieces))

    def _with_macros(self, text: str, phrase: str) -> str:
        """Only where the phrase has the very text of its macros, so no number can change."""
        pieces = re.split(r"\{(\w+)\}", phrase)
        names = pieces[1::2]
        if not all(self._macros[name] for name in names):
            return text
        pieces[::2] = [".*?".join(map(re.escape, each.split("~"))) for each in pieces[::2]]
        pieces[1::2] = [rf"(?<![\d,.])({re.escape(self._macros[name])})" for name in names]
        if found := re.search("".join(pieces), text):
            for group, name in reversed(list(enumerate(names, start=1))):
                start, end = found.span(group)
                text = rf"{text[:start]}{_RAW}\cctk{name}{{}}{_RAW}{text[end:]}"
        return text


def _macros(draft: Draft, checksum: str) -> dict[str, str]:
    study = draft.material.selected.data.study
    macros = {"Study": study.name, "Language": study.language, "Checksum": checksum[:16]}
    macros |= {"Notice": " ".join(draft.material.notices), "Software": methods.software()}
    for topic in draft.results:
        cautions = [block.text for block in topic.blocks if isinstance(block, Caution)]
        macros |= {**topic.numbers, f"{topic.key}Caveats": " ".join(cautions)}
    return {name: latex.printable(text) for name, text in macros.items()}


def _methods(draft: Draft, writer: _Writer) -> Iterator[str]:
    yield "\\section{Methods}\n\\label{sec:methods}\n\n\\cctkNotice"
    yield from _paragraphs(draft.methods, writer)
    for topic in draft.results:
        if topic.blocks and topic.method:
            yield f"\\paragraph{{{floats.text(topic.title)}.}}\n{writer.paragraph(topic.method)}"
    yield "\\paragraph{Software.}\n\\cctkSoftware"


def _results(draft: Draft, writer: _Writer) -> Iterator[str]:
    yield "\\section{Results}\n\\label{sec:results}"
    for topic in draft.results:
        if topic.blocks:
            yield (
                rf"\subsection{{{floats.text(topic.title)}}}"
                + f"\n\\label{{sec:{topic.key.lower()}}}"
            )
            yield from _paragraphs(topic, writer)
            if own := draft.floats[topic.key]:
                yield "\n".join([_pointer(own), *(rf"\input{{{each.path}}}" for each in own)])


def _paragraphs(topic: Topic, writer: _Writer) -> Iterator[str]:
    for block in topic.blocks:
        if isinstance(block, Caution):
            yield rf"\emph{{Caution.}} {writer.paragraph(block.text)}"
        elif not isinstance(block, Table | Figure):
            yield writer.paragraph(block if isinstance(block, str) else block.text)


def _pointer(own: Iterable[Float]) -> str:
    """Such as `See Tables 1 and 2, and Figure 3.`"""
    parts = []
    for kind, word, prefix in ((Table, "Table", "tab"), (Figure, "Figure", "fig")):
        if refs := [rf"\ref{{{prefix}:{of.name}}}" for of in own if isinstance(of.block, kind)]:
            parts.append(f"{word}{'s' * (len(refs) > 1)}~{listed(refs)}")
    return f"See {', and '.join(parts)}."


def _entry(key: str, work: Mapping[str, str]) -> str:
    kind = "article" if "journal" in work else "inproceedings" if "booktitle" in work else "misc"
    fields = {**work, "title": f"{{{work['title']}}}"}  # So that no style lowers its capitals.
    return f"@{kind}{{{key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"


def _bibliography(works: Mapping[str, Mapping[str, str]]) -> str:
    lines = [r"\begin{thebibliography}{99}"]
    for key, work in works.items():
        source = work.get("journal") or work.get("booktitle") or work["howpublished"]
        where = [
            rf"\emph{{{source}}}",
            *(work[of] for of in ("volume", "pages", "year") if of in work),
        ]
        title = work["title"] + "." * (not work["title"].endswith("?"))
        authors = listed(work["author"].split(" and "))
        lines.append(rf"\bibitem{{{key}}} {authors}. {title} {', '.join(where)}.")
    return "\n".join([*lines, r"\end{thebibliography}", ""])


def _template(name: str, values: Mapping[str, object]) -> str:
    """With marks that LaTeX does not use."""
    template = jinja2.Template(
        (_TEMPLATES / name).read_text(encoding="utf-8"),
        *("<%", "%>", "<@", "@>", "<#", "#>"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return template.render(values)
