"""The pages that analyse ratings, run as scripts."""

import html
import weakref

import plotly.graph_objects as go
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates

from cctk.exports import report
from cctk.findings import agreement
from cctk.findings.document import Figure
from cctk.findings.finding import Part
from cctk.services.study import access, tags
from cctk.services.workspace import accounts
from cctk.ui.analysis import live
from tests.factories import figures_on, make_study

PLAIN = [[0, 0, 2], [0, 0, 0], [2, 2, 3], [0, 0]] * 6
CONTEXT = [[0, 2, 2], [2, 3, 3], [0, 0, 2], [0, 1]] * 6

# A study's ratings, then what its Dataset, Agreement, Switches, Annotators and Paradox pages say.
DEGENERATE = {
    "empty": (
        ((), ()),
        ("no comments yet", "no ratings", "label in both arms", "No rating names", "not marked"),
    ),
    "unrated": (
        ([[], []], ()),
        ("no ratings", "no ratings", "label in both arms", "No rating names", "not marked"),
    ),
    "one arm": (
        ((), CONTEXT),
        (
            "no comment has a label",
            "no ratings without",
            "label in both",
            "3 known",
            "With context",
        ),
    ),
    "one annotator": (
        ([[0], [2], [0]], [[2], [2], [0]]),
        ("1 of 3", "no overlap", "one annotator gave all", "nobody else rated", "not marked"),
    ),
    "one code": (
        ([[2, 2]] * 3, [[2, 2]] * 3),
        ("3 of 3", "no variation", "no variation", "same on every comment", "no variation"),
    ),
    "no toxic": (
        ([[0, 0, 2], [0, 0, 0]], [[0, 1, 0], [0, 0, 0]]),
        (
            "none of the 2",
            "no toxic comments",
            "no toxic comments",
            "3 known",
            "no comment is toxic",
        ),
    ),
}
SWITCHED = {"switches_tab study": "Switched comments"}
RARITY = {"study": "study", "paradox_tab study": "As toxic comments get rarer"}
PAGES = ("dataset", "agreement", "switches", "annotators", "paradox")


def said(page):
    assert not page.exception, page.exception
    assert not page.error, page.error[0].value
    parts = [html.unescape(element.proto.body) for element in page.get("html")]
    parts += [element.value for element in (*page.info, *page.warning, *page.caption, *page.text)]
    parts += [table.value.to_csv() for table in page.dataframe]
    return "\n".join(parts).replace("\\", "")


@pytest.mark.parametrize("case", DEGENERATE)
def test_a_degenerate_study_gives_a_reason_on_every_page(workspace, open_page, case):
    arms, reasons = DEGENERATE[case]
    study = make_study(workspace, *arms)
    for name, reason in zip(PAGES, reasons, strict=True):
        assert reason in said(open_page(name, **RARITY)), name
    assert reasons[0] in said(open_page("report"))
    assert reasons[2] in report.html(study)


def test_the_paradox_lab_needs_no_study(open_page):
    page = open_page("paradox")
    page.button(key="toy left Concentrated").click().run()
    assert page.subheader[0].value == "Concentrated"
    page.number_input(key="toy left annotators").set_value(1).run()
    page.session_state["toy left every"] = True
    assert "no overlap" in page.run().dataframe[0].value["Value"][0]


def test_agreement_follows_its_filters(workspace, open_page):
    make_study(workspace, PLAIN, CONTEXT)
    page = open_page("agreement")
    assert "Without context, 83% of pairs" in said(page)
    page.button_group(key="coding study").set_value("raw").run()
    assert "Without context, 67% of pairs" in said(page)
    page.multiselect(key="annotators study").select(3)  # no_context-2
    page.run()
    assert "Without context, 100% of pairs" in said(page)
    page.number_input(key="minimum study").set_value(4).run()
    assert "widen any filters" in said(page)


def test_agreement_leads_with_all_comments_and_folds_the_classes_away(workspace, open_page):
    make_study(workspace, PLAIN, CONTEXT)
    [table] = open_page("agreement").dataframe
    assert set(table.value["n (context)"]) == {24}
    page = open_page("agreement", **{"fold Non-toxic and toxic comments apart": True})
    assert set(page.dataframe[1].value["Comments"]) == {"Non-toxic", "Toxic"}


def test_a_new_part_reaches_the_page_the_command_and_the_report(workspace, open_page, cli):
    def blocks(selected):
        yield f"It has {len(selected.data.comments)} rows."
        yield Figure("Its figure", lambda: drawn.append("figure") or go.Figure())

    study, drawn = make_study(workspace, PLAIN, CONTEXT), []
    agreement.FINDING.parts.append(Part("New", blocks, lambda selected: {"new": 1}))
    try:
        assert "It has 24 rows." in cli("agreement", "study").out
        assert cli("agreement", "study", "--json").json()["new"] == 1
        assert "It has 24 rows." not in said(open_page("agreement"))
        assert not drawn
        assert "It has 24 rows." in said(open_page("agreement", **{"agreement_tab study": "New"}))
        assert "It has 24 rows." in report.html(study)
        assert len(drawn) == 2
    finally:
        agreement.FINDING.parts.pop()


def test_a_presentation_hides_annotators(workspace, open_page):
    make_study(workspace, PLAIN, CONTEXT)
    assert "context-1" in said(page := open_page("annotators"))
    assert "context-1" in "".join(figures_on(page))
    page = open_page("annotators", presenting=True)
    assert "context-1" not in said(page) + "".join(figures_on(page))
    assert not page.multiselect


def test_switches_are_paged_filtered_and_tagged(workspace, open_page):
    study = make_study(workspace, PLAIN, CONTEXT)
    page = open_page("switches", **SWITCHED)
    assert said(page).count("cctk-comment") == 10
    bottom = page.get("pagination")[1].proto.id
    turned = WidgetStates(widgets=[WidgetState(id=bottom, int_value=2)])
    assert said(page._run(turned)).count("cctk-comment") == 8
    page.button_group(key="direction study").set_value("down").run()
    assert said(page).count("cctk-comment") == 6
    page.multiselect[-1].select("quotation").run()
    assert list(tags.of(study)["tag"]) == ["quotation"]
    assert "quotation,0,1" in said(page)
    page.text_input(key="switch_search study").input("no such words").run()
    assert "No switch matches" in said(page)


def test_a_visitor_reads_switches_but_neither_tags_nor_sees_annotators(workspace, open_page):
    study = make_study(workspace, PLAIN, CONTEXT)
    tags.replace(study, "c1", ["sarcasm"])
    accounts.add(workspace, "ada", "a long enough password")
    access.set_open_to_visitors(study, True)
    page = open_page("switches", local=False, **SWITCHED)
    assert "Cause: sarcasm" in said(page)
    assert not page.multiselect


def test_the_dataset_can_be_searched(workspace, open_page):
    make_study(workspace, PLAIN, CONTEXT)
    page = open_page("dataset", **{"dataset_tab study": "Comments"})
    page.text_input[0].input("PARENT 21").run()
    [row] = page.dataframe[-1].value.to_dict("records")
    assert (row["comment_id"], row["score_context"], row["switch"]) == ("c21", 1, "up")


def test_rated_parents_get_their_figures(cli, open_page, tmp_path):
    header = "text,parent_text,tox_codes_oc,tox_codes_ic,tox_codes_parent"
    (tmp_path / "r.csv").write_text(f"{header}\na,p,[0 0],[1 1],[1 1]\nb,q,[0 0],[0 0],[0 0.5]\n")
    assert cli("import", tmp_path / "r.csv", "--study", "s").status == 0
    page = open_page("dataset")
    assert "Classes of parents" in [heading.value for heading in page.subheader]
    assert '"text":["0 of 1","1 of 1"]' in figures_on(page)[-1]


def test_a_study_s_last_version_is_freed_though_a_cycle_holds_it(workspace):
    study, newest = make_study(workspace, [[0, 1]]), live._Newest()
    page_globals = {"current": newest.of(study)}
    page_globals["itself"], last = page_globals, weakref.ref(page_globals["current"])
    del page_globals
    newest.of(make_study(workspace, [[0, 1], [2, 2]], name="changed"))
    assert last() is None
