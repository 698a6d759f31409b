"""The paper compiles, keeps edits, and is rebuilt from the archive and the release."""

import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cctk
from cctk.exports.paper import floats, sources, topics
from cctk.exports.paper.draft import Draft
from cctk.exports.paper.folder import Paper
from cctk.findings.document import Figure, Table, in_order
from cctk.formats import latex
from cctk.services.annotation import invites
from cctk.services.study import dataset, setup, studies
from cctk.services.study.selection import Selection
from tests.crowd import Person
from tests.factories import make_study, require_program

NAME = r"R&D 100% #1 $x_y^z$ {a} ~\input{b} <c|d> Токсично 中文 Łódź"
TOPICS = [r"50%_of \bad{", "Ελλάδα ]*&"]
PACKAGES = {"array", "booktabs", "caption", "dcolumn", "geometry", "graphicx", "iftex", "xspace"}
"""Each is in Debian's texlive-latex-recommended, or in what that depends on."""


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing is most of the time that a paper takes."""
    monkeypatch.setattr(sources.printed, "pdf", lambda figure: b"%PDF")


@pytest.fixture
def crowd(cli, tmp_path):
    """Two arms of five known people, one of whom never says toxic, and a run of imported scores."""
    random, rows = np.random.default_rng(0), []
    for row in range(90):
        chance = random.choice([0.05, 0.8])
        comment = {"comment_id": f"c{row}", "text": f"text {row}", "parent": "why " * (1 + row)}
        comment |= {"to_pic#": TOPICS[row % 2], "guess": chance + random.normal(0, 0.5)}
        for arm, lift in (("no_context", 0), ("context", 0.15)):
            for person in range(5):
                is_toxic = random.random() < chance + lift and (arm, person) != ("context", 4)
                name = f"secret_{arm}{person}"
                rating = {"arm": arm, "annotator": name, "code": 2 * is_toxic}
                rows.append(comment | rating | {"person:age&": ["<30", "30+"][person % 2]})
    table = pd.DataFrame(rows)
    table["guess"] = table["guess"].rank(pct=True)
    table.to_csv(tmp_path / "crowd.csv", index=False)
    imported = cli("import", tmp_path / "crowd.csv", "--study", NAME, "--map", "score:a_b=guess")
    assert imported.status == 0, imported.err
    assert cli("train", NAME, "--model", "score:a_b", "--folds", 2).status == 0


def write(cli, study, folder, *options):
    outcome = cli("paper", study, "--out", folder, *options)
    assert outcome.status == 0, outcome.err
    return outcome.err


def macros(folder):
    text = (folder / "numbers.tex").read_text(encoding="utf-8")
    return dict(re.findall(r"\\newcommand\{\\cctk(\w+)\}\{(.*)\\xspace\}", text))


def program(name, *arguments, folder):
    command = [require_program(name, shutil.which(name)), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    printed = done.stdout.decode(errors="replace")
    assert done.returncode == 0, printed[-3000:]
    return printed


def compiled(folder):
    """The PDF's text, with each kind of space as one."""
    for _ in range(2):
        log = program("pdflatex", "-halt-on-error", "main", folder=folder)
    log = (folder / "main.log").read_text(errors="replace")
    assert not re.findall(r"Overfull \\hbox.*|Missing character.*|Float too large.*", log)
    assert "Type 3" not in program("pdffonts", "main.pdf", folder=folder)
    return " ".join(program("pdftotext", "-raw", "main.pdf", "-", folder=folder).split()), log


@pytest.mark.usefixtures("crowd")
def test_a_paper_with_special_characters_in_its_names_compiles(cli, tmp_path):
    folder = tmp_path / "paper"
    said = write(cli, NAME, folder, "--by", "column:to_pic#", "--by", "person:age&")
    assert "Latin letters" in said
    assert "attributes" in said
    text, log = compiled(folder)
    assert "undefined references" not in log
    squeezed = text.replace(" ", "")
    for name in (NAME.removesuffix("Łódź"), *TOPICS, "to_pic#", "score:a_b", "age&"):
        assert name.replace(" ", "") in squeezed
    assert program("pdfimages", "-list", "main.pdf", folder=folder).count("\n") == 2  # A heading.

    found = cli("switches", NAME, "--mixed", "--json").json()
    numbers = macros(folder)
    assert numbers["Switched"] == str(found["switched"])
    assert numbers["MeanShift"] == f"{found['mean_shift']['value']:.3f}".replace("-", "$-$")
    assert float(numbers["OddsRatio"]) == round(np.exp(found["log_odds_ratio"]["value"]), 2)
    assert numbers["Flagged"] == "1"
    every = {path: path.read_bytes() for path in folder.rglob("*.*") if path.suffix != ".pdf"}
    assert not [path for path, content in every.items() if b"secret_" in content]
    tex = "".join(of.decode() for path, of in every.items() if path.suffix == ".tex")
    used = re.findall(r"\\usepackage(?:\[.*\])?\{(.*)\}", tex)
    assert set(",".join(used).split(",")) == PACKAGES
    for name in ("robustness-of-the-shift", "the-mixed-model", "answers-by-group", "every-run"):
        assert rf"\label{{tab:{name}}}" in (folder / f"tables/{name}.tex").read_text("utf-8")
    for phrase in sources._PHRASES:  # A finding that is reworded must not lose its macros.
        for name in re.findall(r"\{(\w+)\}", phrase):
            assert rf"\cctk{name}{{}}" in tex, phrase

    assert "Warning" not in program("bibtex", "main", folder=folder)
    keys = re.findall(r"@\w+\{(\w+),", (folder / "references.bib").read_text("utf-8"))
    assert (folder / "main.bbl").read_text().count(r"\bibitem") == len(keys)
    assert {"dawid1979", "holm1979", "nadeau2003", "sigrist2023", "wong2021"} <= set(keys)
    assert "amigo2020" not in keys


@pytest.mark.usefixtures("crowd")
def test_what_the_paper_leaves_out_does_not_depend_on_titles(workspace, monkeypatch):
    def titles():
        draft = Draft.of(dataset.load(studies.get(workspace, NAME)), Selection(), [], False)
        return [each.block.title for topic in draft.floats.values() for each in topic]

    def reworded(blocks, medium):
        for block in in_order(blocks, medium):
            yield replace(block, title="New") if isinstance(block, Table | Figure) else block

    usual = titles()
    left_out = ("From label", "Coincidence", "Agreement within", "Agreement of pairs", "Annotators")
    assert not [title for title in usual if title.startswith((*left_out, "Use of the codes"))]
    monkeypatch.setattr(topics, "in_order", reworded)
    assert len(titles()) == len(usual)


def test_the_steps_that_main_names_resolve_a_citation_of_ones_own(cli, workspace, tmp_path):
    make_study(workspace, context=[[0, 0]] * 5)
    write(cli, "study", folder := tmp_path / "paper", "--no-mixed")
    for name, text in {
        "references.bib": "@misc{own, key={A}}",
        "methods.tex": r"\cite{own}",
    }.items():
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(text)
    steps = re.search("works of your own: (.*)", (folder / "main.tex").read_text("utf-8"))[1]
    for name in re.findall(r"(\w+) main", steps):
        printed = program(name, "main", folder=folder)
    assert "Output written" in printed
    assert "undefined" not in printed
    assert "Rerun" not in printed


def test_an_undefined_figure_gives_its_reason(cli, workspace, tmp_path):
    make_study(workspace, context=[[0, 0]] * 5)
    write(cli, "study", tmp_path / "paper")
    numbers = macros(tmp_path / "paper")
    assert numbers["MeanShiftLow"].startswith("undefined (no comment has ratings in both arms")
    text, _ = compiled(tmp_path / "paper")
    reason = cli("agreement", "study", "--json").json()["arms"]["context"]["subsets"]["all"]
    assert f"undefined ({reason['alpha_interval']['reason']})" in text
    assert "mcnemar" not in (tmp_path / "paper/references.bib").read_text("utf-8")


@pytest.mark.usefixtures("no_pictures")
def test_writing_again_destroys_no_edit(cli, workspace, tmp_path):
    make_study(workspace, [[0, 0, 2], [2, 2]] * 6, [[2, 2, 0], [2, 0]] * 6)
    folder, table = tmp_path / "paper", "tables/counts.tex"
    folder.mkdir()
    (folder / "main.tex").write_text("mine")
    assert "main.tex.new" in write(cli, "study", folder, "--no-mixed")
    (folder / "main.tex.new").unlink()
    gone = "tables/the-effect-of-context.tex"
    edits = {"methods.tex": rf"\input{{{gone}}}", table: "my table", "main.tex": "mine"}
    for name, text in edits.items():
        (folder / name).write_text(text)

    assert ".new" not in write(cli, "study", folder, "--no-mixed")
    assert {name: (folder / name).read_text() for name in edits} == edits

    known = macros(folder).keys()
    nobody = [f"--without=context-{number}" for number in range(3)]
    for _ in range(2):
        assert "Compare it with methods.tex.new" in write(cli, "study", folder, *nobody)
        assert (folder / "methods.tex").read_text() == edits["methods.tex"]
    assert macros(folder).keys() == known
    assert macros(folder)["Ratings"] == "30"
    assert (folder / f"{table}.edited").read_text() == "my table"
    assert "toprule" in (folder / table).read_text("utf-8")
    assert "no longer applies" in (folder / gone).read_text()
    assert not (folder / "tables/between-the-arms.tex").exists()


@pytest.mark.usefixtures("crowd", "no_pictures")
def test_the_numbers_are_rebuilt_from_the_archive_and_the_release(cli, tmp_path):
    folder, archive, release = (tmp_path / name for name in ("paper", "a.zip", "r.zip"))
    assert cli("setup", NAME, "--target", 4).status == 0
    assert cli("adjudicate", NAME, "c0", "--arm", "context", "--level", 3).status == 0
    options = ["--without", "secret_context1", "--without-flagged", "--max-ratings", 4]
    write(cli, NAME, folder, "--no-mixed", *options)
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert manifest["filters"]["without"] == ["a07"]
    assert manifest["seeds"]["runs"] == {"score:a_b": 0}
    cli("export", NAME, "archive", "--out", archive)
    cli("export", NAME, "release", "--out", release)

    whole = cli("rebuild", folder, archive, "--json").json()
    assert (whole["different"], whole["not_rebuilt"], whole["notes"]) == ([], {}, [])
    part = cli("rebuild", folder / "manifest.json", release, "--json").json()
    assert 200 < part["same"] < whole["same"]
    named = [place for places in part["not_rebuilt"].values() for place in places]
    assert {"tables/every-run", "tables/answers-by-group", r"\cctkBestRocAuc"} <= set(named)
    assert not {"tables/the-effect-of-context", "tables/counts", r"\cctkMeanShift"} & set(named)
    assert len(cli("studies", "--json").json()["studies"]) == 1

    manifest["numbers"]["Effect"]["macros"]["Switched"] = "999"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "numbers.tex").write_text("")
    outcome = cli("rebuild", folder, archive)
    assert outcome.status == 1
    assert "\\cctkSwitched\n  paper:   999" in outcome.out
    assert "differences in 1 place." in outcome.out
    assert "not checked: numbers.tex" in outcome.out


@pytest.mark.usefixtures("no_pictures")
def test_other_data_and_wrong_files_are_told(cli, workspace, tmp_path):
    make_study(workspace, [[0, 0], [2, 2]] * 3)
    make_study(workspace, [[0, 0], [2, 0]] * 3, name="other")
    with (tmp_path / "paper.zip").open("wb") as file:
        Paper.of(studies.get(workspace, "study")).write_zip(file)
    zipfile.ZipFile(tmp_path / "paper.zip").extractall(folder := tmp_path / "paper")
    cli("export", "other", "release", "--out", tmp_path / "other.zip")
    outcome = cli("rebuild", folder, tmp_path / "other.zip")
    assert outcome.status == 1
    assert "checksum is not the manifest's" in outcome.out
    assert "tables/counts" in outcome.out
    assert "neither a study's archive" in cli("rebuild", folder, tmp_path / "paper.zip").err
    assert "is not the manifest" in cli("rebuild", folder / "main.tex", tmp_path / "other.zip").err
    assert "does not exist" in cli("rebuild", folder, tmp_path / "none.zip").err
    assert "is a file" in cli("paper", "study", "--out", folder / "main.tex").err
    (folder / "manifest.json").write_text("{}")
    assert "another folder" in cli("paper", "study", "--out", folder).err


def test_a_counterbalanced_study_has_its_orders_which_a_release_lacks(cli, workspace, tmp_path):
    make_study(workspace, texts=[f"text {number}" for number in range(12)])
    study = setup.change(
        studies.get(workspace, "study"), design="counterbalanced", target=2, cap=12
    )
    link = invites.open_link(study).path
    crowd = [Person(workspace, link).join() for _ in range(4)]
    while working := [person for person in crowd if person.way in (None, "waiting")]:
        for person in working:
            person.rate_hand(code=2 * (crowd.index(person) % 3 == 0))
    write(cli, "study", folder := tmp_path / "paper", "--no-mixed")
    assert "The design was counterbalanced" in (folder / "methods.tex").read_text("utf-8")
    assert (folder / "figures/the-shift-by-block-and-order.pdf").read_bytes().startswith(b"%PDF")
    cli("export", "study", "release", "--out", tmp_path / "r.zip")
    named = cli("rebuild", folder, tmp_path / "r.zip", "--json").json()["not_rebuilt"]
    assert "tables/shifts-by-block-and-order" in named["the order of people's blocks"]


def test_a_table_too_large_for_a_page_is_continued():
    cell = "-0.123 [-1.000, 10.500]"
    rows = [["Name", *"abcdefgh"], *([f"row {row}", *[cell] * 8] for row in range(50))]
    text = floats.table("large", rows, "Large", "")
    assert text.count(r"\begin{table*}") == 4
    assert text.count(r"\label") == 1
    assert text.count("-0.123 &") == 50 * 8
    assert "D{.}{.}{2.3}" in text


@settings(derandomize=True, max_examples=80)
@given(st.text(max_size=40) | st.text("\\{}$%&#_^~ α-", max_size=40))
def test_no_text_becomes_a_command(text):
    ours = r"~=~|\\(?:[&%$#_{}]|(?:text[a-z]+|allowbreak)\{\})|\$(?:-|\\[a-zA-Z]+)\$|\{[][*]?\}"
    assert not set(re.sub(ours, "", floats.text(text))) & set("\\{}$%&#_^~\n\0")
    assert not [c for c in latex.spelled(text) if latex.is_lacking(c) and latex.escape(c) == c]


@pytest.mark.usefixtures("no_pictures")
def test_imported_parents_labels_serve_everywhere_and_rare_answers_nowhere(cli, tmp_path):
    random, rows = np.random.default_rng(0), []
    for row, arm, person in product(range(60), ("no_context", "context"), range(8)):
        is_toxic = random.random() < (0.8 if arm == "context" and row % 2 == 0 else 0.2)
        job = "astronaut" if (arm, person) == ("context", 0) else ["cook", "clerk"][person % 2]
        comment = {
            "comment_id": row,
            "text": "text",
            "parent": f"{row:02}",
            "label_parent": row % 2,
        }
        rating = {"arm": arm, "annotator": f"{arm}{person}", "code": 2 * is_toxic}
        rows.append(comment | rating | {"person:job": job})
    pd.DataFrame(rows).to_csv(tmp_path / "r.csv", index=False)
    cli("import", tmp_path / "r.csv", "--study", "s")
    found = cctk.switches(cctk.ratings("s"), by="parent").to_json()["groups"]
    assert [each["name"] for each in found] == ["Non-toxic parent", "Toxic parent"]
    assert found == cli("switches", "s", "--by", "parent", "--json").json()["groups"]
    cli("report", "s", "--out", tmp_path / "r.html")
    assert "In an exploratory comparison" in (tmp_path / "r.html").read_text("utf-8")

    write(cli, "s", folder := tmp_path / "paper", "--no-mixed")
    assert "Non-toxic parent" in macros(folder)["GroupsFinding"]
    cli("export", "s", "release", "--out", tmp_path / "r.zip")
    assert cli("rebuild", folder, tmp_path / "r.zip", "--json").json()["agrees"]

    write(cli, "s", folder, "--no-mixed", "--by", "person:job")
    assert not [path for path in folder.rglob("*.*") if b"astronaut" in path.read_bytes()]
    table = (folder / "tables/answers-by-group.tex").read_text("utf-8")
    assert "2 other answers & 4 of 8" in table
    assert "(small groups)" in (folder / "tables/the-shift-in-each-group.tex").read_text("utf-8")


@pytest.mark.usefixtures("no_pictures")
def test_the_abstract_of_labels_alone_has_their_switches(cli, tmp_path):
    (tmp_path / "l.csv").write_text("comment_id,text,arm,label\na,x,context,1\na,x,no_context,0\n")
    cli("import", tmp_path / "l.csv", "--study", "s")
    write(cli, "s", tmp_path / "paper")
    main = (tmp_path / "paper/main.tex").read_text("utf-8")
    assert r"\cctkSwitched" in main
    assert r"\cctkRatings" not in main


def test_a_figure_marks_a_flag_as_its_caption_does():
    assert sources.printed._plain("Annotator 1 ⚑") == "Annotator 1 †"
    assert "dagger" in floats.text("⚑")
