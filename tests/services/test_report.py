from dataclasses import replace

import pytest
from sqlalchemy import update

from cctk.exports import report
from cctk.services.study import studies
from cctk.services.study.studies import SAMPLE_NOTICE
from cctk.services.transfer import imports
from cctk.store.tables.ratings import annotators
from tests.factories import make_study
from tests.formats.reading import saved

PLAIN = [[0, 0, 2], [0, 2], [2, 2, 3], [0, 0, 0]]
CONTEXT = [[0, 2, 2], [2, 3, 3], [0, 0, 2], [0, 0, 1]]


def body(study, **options):
    """The report without its copy of Plotly."""
    return report.html(study, **options).partition("<script>")[0]


def test_the_methods_are_filled_in_from_the_study(workspace):
    study = make_study(workspace, PLAIN, CONTEXT)
    text = body(study)
    assert "4 comments received 11 ratings (2 to 3 each) from 3 annotators" in text
    assert "Ties count as non-toxic (1 without context and 0 with context)" in text
    assert "No annotator was excluded" in text
    with study.db.write() as tx:
        tx.execute(update(annotators).where(annotators.c.name == "context-2").values(excluded=True))
    text = body(study)
    assert "4 comments received 8 ratings (2 each) from 2 annotators" in text
    assert "all ratings of 1 excluded annotator" in text


def test_annotators_are_named_only_on_request(workspace):
    study = make_study(workspace, PLAIN, CONTEXT)
    assert "context-1" not in body(study)
    assert "context-1" in body(study, named=True)


def test_an_empty_study_has_a_report(workspace):
    text = body(make_study(workspace))
    assert text.index("no comments yet") < text.index("<h2>Methods")


def test_only_the_sample_says_that_it_is_the_sample(workspace):
    study = make_study(workspace, PLAIN, CONTEXT)
    assert SAMPLE_NOTICE not in body(study)
    assert SAMPLE_NOTICE in body(replace(study, origin="sample"))


@pytest.mark.parametrize(
    ("codes", "said"),
    [
        ("", "2 imported labels, which came without ratings."),
        ("2", "2 imported labels; their ratings would give another label to 1."),
    ],
)
def test_the_methods_compare_imported_labels_with_ratings(workspace, tmp_path, codes, said):
    path = saved(tmp_path, f"text,arm,label,code\na,context,0,{codes}\nb,context,1,{codes}\n")
    imports.import_files(workspace, "s", [path])
    assert said in body(studies.get(workspace, "s"))
